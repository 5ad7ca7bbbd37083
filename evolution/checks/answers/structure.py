"""Take an answer apart into its items: lists, sets, tuples, intervals, unions and matrices."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from evolution.checks.answers.spelled import with_numerals
from evolution.checks.tokens import Token, tokenize

_MAX_DEPTH = 8
_ENVIRONMENT = re.compile(r"\\begin\{[pb]?matrix\}(.*?)\\end\{[pb]?matrix\}", re.DOTALL)
_BRACES = {r"\{": ("open", "{"), r"\}": ("close", "}"), "∞": ("other", r"\infty"), "∪": ("other", r"\cup")}  # noqa: RUF001


class Group(NamedTuple):
    """Items in order between `brackets`, such as "(]". With no brackets, their order does not count."""

    brackets: str
    items: list["Answer"]


Answer = Group | list[Token]


def read_answer(text: str) -> Answer:
    """The structure of an answer. Its leaves are runs of tokens."""
    text = _ENVIRONMENT.sub(_as_tuples, with_numerals(text))
    # Read from the middle of a line, where "- 5" is no bullet.
    tokens = [_respell(token) for token in tokenize(f"({text.strip()}", 1) if token.text != "\n"]
    while tokens and tokens[-1].kind == "stop":
        tokens.pop()
    if tokens[1:2] and tokens[1].text in (r"\in", "∈"):
        tokens = tokens[2:]
    return _structure(tokens, _MAX_DEPTH)


def items_of(answer: Answer) -> list[Answer]:
    """The members of a list or set; any other answer is its own only member."""
    return answer.items if isinstance(answer, Group) and not answer.brackets else [answer]


def without_name(tokens: list[Token]) -> list[Token]:
    """The value in "x = 5" or "f'(x) = 2x"."""
    signs = [i for i, token in enumerate(tokens) if token.kind == "relation"]
    if len(signs) == 1 and tokens[signs[0]].text in ("=", "≈"):
        head = "".join("#" if token.kind == "name" else token.text for token in tokens[: signs[0]])
        if re.fullmatch(r"#'*(\(#\))?|##/##|", head):
            return tokens[signs[0] + 1 :]
    return tokens


def _as_tuples(matrix: re.Match[str]) -> str:
    rows = [row.split("&") for row in matrix[1].split(r"\\") if row.strip()]
    return "(" + ", ".join(f"({', '.join(row)})" if len(row) > 1 else row[0] for row in rows) + ")"


def _respell(token: Token) -> Token:
    if token.text.lower() in ("negative", "minus"):
        return token._replace(kind="operator", text="-")
    return Token(*_BRACES.get(token.text, token[:2]), token.start, token.end)


def _structure(tokens: list[Token], depth: int) -> Answer:
    if not depth:
        return tokens
    for separators in ((",", "or", "and"), (r"\cup",)):
        parts = _split(tokens, separators)
        if len(parts) > 1:
            return Group("", [item for part in parts for item in items_of(_structure(part, depth - 1))])
    value = without_name(tokens)
    if _is_enclosed(value):
        brackets, inside = value[0].text + value[-1].text, value[1:-1]
        if brackets == "{}":
            return _structure(inside, depth - 1)
        if len(parts := _split(inside, (",",))) > 1:
            return Group(brackets, [_structure(part, depth - 1) for part in parts])
    if any(token.text == "±" for token in tokens):
        return Group("", [_with_sign(tokens, sign) for sign in "+-"])
    return tokens


def _with_sign(tokens: list[Token], sign: str) -> list[Token]:
    signed: list[Token] = []
    for token in tokens:
        if token.text != "±":
            signed.append(token)
        elif sign == "-" or (signed and signed[-1].kind not in ("open", "relation")):
            signed.append(token._replace(kind="operator", text=sign))
    return signed


def _depths(tokens: Sequence[Token]) -> list[int]:
    """How many brackets are open after each token."""
    return list(accumulate((token.kind == "open") - (token.kind == "close") for token in tokens))


def _is_enclosed(tokens: Sequence[Token]) -> bool:
    depths = _depths(tokens)
    return len(tokens) > 1 and depths[-1] == 0 and min(depths[:-1]) > 0


def _split(tokens: list[Token], separators: tuple[str, ...]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token, depth in zip(tokens, _depths(tokens), strict=True):
        if depth == 0 and token.text in separators:
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]
