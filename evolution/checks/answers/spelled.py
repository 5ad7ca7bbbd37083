"""Turn numbers that are written in words into numerals."""

import re

from evolution.checks.vocabulary import NUMBER_WORDS, SCALES


def _any_of(low: int, high: int) -> str:
    return "(?:" + "|".join(word for word, value in NUMBER_WORDS.items() if low <= value <= high) + r")\b"


_SMALL = rf"(?:{_any_of(20, 90)}(?:[- ]{_any_of(1, 9)})?|{_any_of(0, 19)})"
_SCALE = rf"(?:{'|'.join(SCALES)})\b"
_SPELLED = re.compile(rf"\b{_SMALL}(?: {_SCALE}(?: (?:and )?{_SMALL})?){{0,10}}", re.IGNORECASE | re.ASCII)


def with_numerals(text: str) -> str:
    """The text with "three hundred and ninety-one" as "391"."""
    return _SPELLED.sub(_numeral, text)


def _numeral(spelled: re.Match[str]) -> str:
    total = group = 0
    for word in re.split("[- ]", spelled[0].lower()):
        group = group * SCALES.get(word, 1) + NUMBER_WORDS.get(word, 0)
        if SCALES.get(word, 0) > SCALES["hundred"]:
            total, group = total + group, 0
    return str(total + group)
