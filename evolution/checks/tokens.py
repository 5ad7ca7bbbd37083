"""Cut prose, plain mathematics and LaTeX into one stream of tokens that remember where they came from."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from evolution.checks.vocabulary import FUNCTIONS, GREEK, SUFFIXES, UNIT_SYMBOLS


class Token(NamedTuple):
    """Kinds: number, name, word, function, operator, open, close, relation, stop, and other for the unknown."""

    kind: str
    text: str
    start: int
    end: int


ANNOTATION = re.compile(r"<<([^<>\n]*)>>")
_THOUSANDS = r"(?:,\\!\s?|\{,\}|\\,|,|[ ](?!\d+/))"
NUMERAL = rf"(?:[1-9]\d{{0,2}}(?:{_THOUSANDS}\d{{3}})+(?!\d)|\d+)(?:\.\d+)?(?:[eE][-+]?\d+)?|(?<![\w.])\.\d+"
_LEXEME = re.compile(
    rf"""
      (?P<stop>^[ \t]*(?:[-*•]|\d+[.)]|\#+)[ \t]+(?=\S)|\bStep\ \d+[:.]|\\(?:begin|end)\{{(?:align|eq|gather)\w*\*?\}}
        |[=-]+>|\$[ ]*\$|\\\)[ ]*\\\()
    | (?P<skip>{ANNOTATION.pattern}|[^\S\n]+|\\(?:left|right|[bB]igg?[lr]?|displaystyle|boxed|fbox|mathbf)(?![a-zA-Z])
        |\\[,;:!\ ()$]|[$€£&~`]|(?<![\w)\s])\*\*|\*\*(?!\s?[\w(-])|(?<![\w)]\s)(?<![\w)])\*\*|\*\*(?=[A-Za-z]{{2}}))
    | (?P<text>\\(?:text\w*|mathrm|mbox|operatorname)\s*\{{(?P<inside>[^{{}}]*)\}})
    | (?P<other>\d+(?::\d+)+|\d+_\{{?\w+\}}?|\d*\.\d*\\(?:overline|bar|dot)\{{?\d+\}}?|\.\.\.+|\d+(?:\.\d+){{2,}})
    | (?P<degrees>\^\s*(?:\\circ|\{{\s*\\circ\s*\}})|°)
    | (?P<number>{NUMERAL})
    | (?P<name>(?:[A-Za-z]|\\(?:{"|".join(sorted(GREEK))}))_(?:\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}}|[A-Za-z]+|\d+))
    | (?P<word>[A-Za-z]+(?:['’](?:s|t|ll|re|ve|d|m)\b)?)
    | (?P<symbol>\\[A-Za-z]+|\\.|[<>=]=|(?<=\s)!=|\*\*|.|\n)
    """,
    re.VERBOSE | re.MULTILINE | re.ASCII,
)
_SPELLINGS = {
    ("operator", "+"): "+",
    ("operator", "-"): "- − –",
    ("operator", "*"): r"* × · ⋅ ∗ \times \cdot",
    ("operator", "/"): "/",
    ("operator", "÷"): r"÷ \div",
    ("operator", "^"): "^ **",
    ("operator", "!"): "!",
    ("operator", "%"): r"% \%",
    ("relation", "="): "= == equals",
    ("relation", "≈"): r"≈ \approx",
    ("relation", "<"): r"< \lt",
    ("relation", ">"): r"> \gt",
    ("relation", "≤"): r"≤ <= \le \leq \leqslant",
    ("relation", "≥"): r"≥ >= \ge \geq \geqslant",
    ("relation", "≠"): r"≠ != \ne \neq",
    ("function", "frac"): r"\frac \dfrac \tfrac \cfrac",
    ("function", "binom"): r"\binom \dbinom \tbinom",
    ("function", "sqrt"): "√",
    ("function", "integral"): r"∫ \int",
    ("name", "pi"): r"pi π \pi",
    ("stop", "\n"): r"\\ \[ \]",
    ("stop", ","): r", \quad \qquad",
    ("stop", "."): ". ?",
    ("stop", ":"): r': ; " “ ” → ⇒ \implies \Rightarrow \rightarrow \Longrightarrow \iff \therefore',
    ("other", "±"): r"± \pm",
}
_SYMBOLS = {
    **{spelling: meaning for meaning, spellings in _SPELLINGS.items() for spelling in spellings.split()},
    **{prefix + name: ("function", name) for name in FUNCTIONS for prefix in ("", "\\")},
    **{"\\" + name: ("name", name) for name in GREEK},
    **{bracket: ("open", bracket) for bracket in "([{"},
    **{bracket: ("close", bracket) for bracket in ")]}"},
    "\n": ("stop", "\n"),
}
_DIFFERENTIALS = ("dx", "dy", "dz", "dt", "du", "dv", "dr", "ds")
_SUPERSCRIPTS = {"²": "2", "³": "3"}
_FRACTIONS = frozenset("½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞")


def tokenize(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    """The tokens of `text[start:end]`. Calculator annotations, currency signs and layout are left out."""
    tokens = list(_lex(text, start, len(text) if end is None else end))
    edge = Token("stop", "\n", -1, -1)
    settled = [edge]
    for token, following in zip(tokens, [*tokens[1:], edge], strict=False):
        settled += _settle(settled[-1], token, following) if token.kind in ("name", "word") else [token]
    return settled[1:]


def letters(token: Token) -> list[Token]:
    """A word read as a product of variables."""
    return [Token("name", letter, token.start + i, token.start + i + 1) for i, letter in enumerate(token.text)]


def _lex(text: str, start: int, end: int) -> Iterator[Token]:
    for match in _LEXEME.finditer(text, start, end):
        kind, lexeme, span = match.lastgroup, match[0], match.span()
        if kind == "skip":
            continue
        if kind == "text":
            for token in _lex(text, *match.span("inside")):
                is_prose = token.kind == "name" and token.text not in ("e", "i", "d", "x")
                yield token._replace(kind="word") if is_prose else token
        elif kind == "number":
            yield Token(kind, re.sub(_THOUSANDS, "", lexeme), *span)
        elif kind == "degrees":
            yield Token("word", "degrees", *span)
        elif kind == "name":
            yield Token(kind, re.sub(r"\\text\w*|[\\{}\s]", "", lexeme), *span)
        elif kind == "stop":
            yield Token(kind, "\n" if lexeme.startswith(("\\", "$")) else ":", *span)
        elif lexeme in _SUPERSCRIPTS:
            yield from (Token("operator", "^", *span), Token("number", _SUPERSCRIPTS[lexeme], *span))
        elif lexeme in _FRACTIONS:
            top, bottom = unicodedata.normalize("NFKC", lexeme).split("\N{FRACTION SLASH}")
            for token in tokenize(rf"\frac{{{top}}}{{{bottom}}}"):
                yield Token(token.kind, token.text, *span)
        elif lexeme in _SYMBOLS:
            yield Token(*_SYMBOLS[lexeme], *span)
        elif kind == "word":
            yield Token("name" if len(lexeme) == 1 else kind, lexeme.replace("’", "'"), *span)
        else:
            yield Token("other", lexeme, *span)


def _settle(before: Token, token: Token, after: Token) -> list[Token]:
    """Tell by its neighbours whether a run of letters is a sign of multiplication, a unit, a word or variables."""
    touches_before, touches_after = before.end == token.start, token.end == after.start
    follows_value = before.kind in ("number", "close") or before.text == "%"
    if token.kind == "word":
        is_glued = (touches_before and follows_value) or (touches_after and after.text == "^")
        is_algebra = is_glued and len(token.text) <= 3 and token.text not in UNIT_SYMBOLS | SUFFIXES
        return letters(token) if is_algebra or token.text in _DIFFERENTIALS else [token]
    if token.text in ("x", "X"):
        joins_number = after.kind == "number" and (follows_value or before.kind == "word")
        if joins_number or (follows_value and after.text in ("(", "frac") and not touches_before and not touches_after):
            return [token._replace(kind="operator", text="*")]
    is_article = token.text in ("a", "A", "I") and after.kind == "word" and after.text not in ("and", "is", "be")
    is_unit = token.text in UNIT_SYMBOLS and follows_value and not touches_before
    return [token._replace(kind="word") if is_unit or (is_article and before.kind != "operator") else token]
