"""Strings whose fields are filled in at run time.

A text is shown as it will read, fields aside: `{{` in a `str.format` template is shown as `{`. It is escaped again on
the way back, so that a new text can add no field.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from evolution.errors import Refused

SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Syntax:
    special: str
    """The characters that stand for themselves only when doubled."""
    named: str
    unnamed: str = "(?!)"

    @property
    def token(self) -> re.Pattern[str]:
        doubled = "|".join(re.escape(character * 2) for character in self.special) or "(?!)"
        return re.compile(f"(?P<doubled>{doubled})|(?P<named>{self.named})|(?P<unnamed>{self.unnamed})", re.DOTALL)

    def fits(self, value: str) -> bool:
        """Whether a string has a named field, and nothing that this syntax would choke on."""
        rest = self.token.sub("", value)
        return any(token["named"] for token in self.token.finditer(value)) and not set(self.special) & set(rest)


_CONVERSION = r"[-#0+]*\d*(?:\.\d+)?[sradifgxXeEc]"
_BRACED = r"(?:\.\w+|\[\w+\])*(?:![rsa])?(?::(?:[-+<>^=#,.%*\w]|\{\w*\})*)?\}"
FORMAT = Syntax("{}", rf"\{{[^\W\d]\w*{_BRACED}", rf"\{{\d*{_BRACED}")
PERCENT = Syntax("%", rf"%\(\w+\){_CONVERSION}", f"%{_CONVERSION}")
DOLLAR = Syntax("$", r"\$\{[A-Za-z_]\w*\}|\$[A-Za-z_]\w*")
# Tags of Jinja and its kin, and shell-like variables. They have no common escape, so a new one is refused.
TAGS = Syntax("", r"\{\{[^{}]+\}\}|\$\{[A-Za-z_]\w*\}", r"\{%.*?%\}")
PLAIN = Syntax("", "(?!)")


def guess(value: str) -> Syntax:
    """The syntax of a prompt that was not seen being filled in."""
    if PERCENT.fits(value):
        return PERCENT
    if "{%" not in value and "${" not in value and FORMAT.fits(value) and not Template(value, FORMAT).reason:
        return FORMAT
    return TAGS if TAGS.token.search(value) else PLAIN


@dataclass(frozen=True)
class Template:
    value: str
    syntax: Syntax = PLAIN
    marks: Mapping[str, str] = field(default_factory=dict)
    """The f-string fields. Each stands in `value` as a lone surrogate, which no text holds."""

    @property
    def text(self) -> str:
        text = self.syntax.token.sub(lambda token: token[0][0] if token["doubled"] else token[0], self.value)
        return SURROGATE.sub(lambda mark: self.marks.get(mark[0], "\ufffd"), text)

    @property
    def placeholders(self) -> tuple[str, ...]:
        own = (token[0] for token in self.syntax.token.finditer(self.value) if not token["doubled"])
        return tuple(dict.fromkeys([*(field for mark, field in self.marks.items() if mark in self.value), *own]))

    @property
    def reason(self) -> str | None:
        """Why an edit would not be safe."""
        if set(SURROGATE.findall(self.value)) - self.marks.keys():
            return "it holds a lone surrogate, which is not text"
        if self._fields(self._escaped(self.text)) != self._fields(self.value):
            return "the same characters are a placeholder in one place and plain text in another"
        return None

    def value_for(self, text: str) -> str:
        """The string to store so that it reads as `text`."""
        value = self._escaped(text)
        kept = replace(self, value=value).placeholders
        if lost := [placeholder for placeholder in self.placeholders if placeholder not in kept]:
            raise Refused(f"The new text lacks the placeholder {', '.join(lost)}.")
        if self._tokens(value, "unnamed") != self._tokens(self.value, "unnamed"):
            order = ", ".join(self._tokens(self.value, "unnamed")) or "none"
            raise Refused(f"The new text must have the same unnamed placeholders and tags in the same order: {order}.")
        if self.syntax is TAGS and self._openings(value) - self._openings(self.value):
            raise Refused("The new text opens a template tag that the old one lacks, which would run as code.")
        return value

    def _openings(self, value: str) -> Counter[str]:
        return Counter(
            re.findall(r"\{[{%#]|\$\{", _any_of(self.placeholders).sub(lambda kept: kept[0][0] + "_", value))
        )

    def _escaped(self, text: str) -> str:
        marks = {field: mark for mark, field in self.marks.items() if mark in self.value}
        doubled = {ord(character): character * 2 for character in self.syntax.special}
        pieces = _any_of(self.placeholders).split(text)
        return "".join(
            marks.get(piece, piece) if at % 2 else piece.translate(doubled) for at, piece in enumerate(pieces)
        )

    def _tokens(self, value: str, group: str) -> list[str]:
        return [token[0] for token in self.syntax.token.finditer(value) if token[group]]

    def _fields(self, value: str) -> list[str]:
        return [*SURROGATE.findall(value), *self._tokens(value, "named"), *self._tokens(value, "unnamed")]


def _any_of(placeholders: Iterable[str]) -> re.Pattern[str]:
    # `$name` must not be taken for the start of `$names`.
    options = [re.escape(p) + (r"(?!\w)" if re.fullmatch(r"\$\w+", p) else "") for p in sorted(placeholders, key=len)]
    return re.compile(f"({'|'.join(reversed(options)) or '(?!)'})")
