"""Numbers as people write them: 1,234.5 here and 1.234,5 there."""

import re
from collections.abc import Iterable
from decimal import Decimal

# No leading zeros: in 007 or 0110 they are part of the text.
_SPELLINGS = {
    mark: re.compile(
        rf"[-+−–]?(?:0|(?!0)\d+|(?!0)\d{{1,3}}(?:[{group}\u00a0\u202f]\d{{3}})+)(?:[{mark}]\d+)?(?:[eE][-+]?\d{{1,3}})?"
    )
    for mark, group in (".,", ",.")
}
_LONGEST_WRITTEN_OUT = 20


def readings(text: str) -> dict[str, str]:
    """The number's plain spelling under each decimal mark with which the text is a number."""
    return {mark: _plain(text, mark) for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(text)}


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark that the texts prove, or None if they prove neither or both."""
    proven = {
        marks[0]
        for text in texts
        if len(marks := [mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(text)]) == 1
    }
    return proven.pop() if len(proven) == 1 else None


def _plain(text: str, mark: str) -> str:
    signed = re.sub("[−–]", "-", text.lower())
    number = Decimal(re.sub(rf"[^-\de{mark}]", "", signed).replace(mark, "."))
    if "e" not in signed:
        # The zero of 2.50 tells how precise the number is; that of 51.0 only that it was once a float.
        return re.sub(r"\.0+$", "", f"{number:f}")
    return f"{number.normalize():{'f' if abs(number.adjusted()) <= _LONGEST_WRITTEN_OUT else 'e'}}"
