"""Find the answer that a model's text commits to."""

import re
from collections.abc import Iterator
from itertools import pairwise

from evolution.checks.chains import Reading, Side
from evolution.checks.tokens import tokenize
from evolution.checks.vocabulary import LINKS, NUMBER_WORDS, is_measure

_MARKER = re.compile(
    r"####(?=\s*[-$\\(.\d]|[ \t]*\S+\s*\Z)"  # and not a Markdown heading
    r"|(?<!find the )(?<!get the )\banswer\b(?: to [a-z ]{1,20}?)?[* ]*(?:is\b|(?:would|will) be\b|[:=])[:*\s]*",
    re.IGNORECASE,
)
_BOX = re.compile(r"\\(?:boxed|fbox)\s*\{")
_BRACE = re.compile(r"(?<!\\)[{}]")
_SENTENCE_END = re.compile(r"(?:[.?](?=\s|$)|!\s*$|\n)(?!\s*(?:or|maybe|perhaps)\b)", re.IGNORECASE)
_CONCLUDING = re.compile(r"\b(?:so|therefore|thus|hence)\b", re.IGNORECASE)
# What may stand between the alternatives of a hedge, and between the members of a list.
_HEDGE = re.compile(r"[^.\n]{0,25}[.\n]?\s*\b(?:or|maybe|perhaps|possibly)\b[^.\n]{0,20}|[\s$]*to[\s$]*", re.IGNORECASE)
_LIST = re.compile(r"(?:[\s$,]|and|\\[()]|\w\s*=)*")
# Any other short word may be a product of variables.
_SHORT_WORDS = (LINKS | {"of", "for", "the"}) - {"or", "and"}
_UNIT_PARTS = ("/", "*", "^", "-", "{", "per", "square", "cubic")


def final_answer(text: str) -> str | None:
    """The one result that a reply commits to. A hedge is returned whole, so that it matches no single answer."""
    answer = marked_answer(text) or _unmarked_answer(Reading(text))
    return None if answer is None or _is_unworked(answer) else answer


def marked_answer(text: str) -> str | None:
    """What the text marks as its answer: with a box, "####" or "the answer is"."""
    if boxes := list(_boxes(text)):
        together = [(start, end) for start, end in boxes if not _SENTENCE_END.search(text[end : boxes[-1][0]])]
        return ", ".join(dict.fromkeys(text[start:end].strip() for start, end in together)) or None
    for marker in reversed(list(_MARKER.finditer(text))):
        rest = text[marker.end() :].strip().removeprefix("\\[").removeprefix("$$").strip()
        if answer := _stated_answer(_SENTENCE_END.split(rest, maxsplit=1)[0].strip(" *:")):
            return answer
    return None


def _boxes(text: str) -> Iterator[tuple[int, int]]:
    """The span of each box's contents, up to the first box that is left open."""
    end = 0
    while box := _BOX.search(text, end):
        depth = 1
        for brace in _BRACE.finditer(text, box.end()):
            depth += 1 if brace[0] == "{" else -1
            if not depth:
                end = brace.start()
                yield box.end(), end
                break
        else:
            return


def _stated_answer(sentence: str) -> str | None:
    """The answer in the words that follow a marker."""
    reading = Reading(f": {sentence}")  # at the start of a line, "12. " would number a list
    values, results = _values(reading), _results(reading)
    is_prose = any(len(word) > 3 or word in _SHORT_WORDS for word in reading.words)
    is_worked = any(chain.relations and not chain.sides[0].tree.variables for chain in reading.chains)
    if not values or not (is_prose or is_worked):
        return sentence.strip("$ ") if not is_prose or len(sentence.split()) <= 3 else None
    if "not" in reading.text[: values[0].start].lower().split():
        return sentence
    # In "7, since 3 + 4 = 7" the answer comes first; in "3 + 4 = 7" it comes last.
    is_first = not results or (values[0].tree.is_worked_out and values[0].start < reading.chains[0].sides[0].start)
    return _with_alternatives(reading, values[0] if is_first else results[0], values, listed=True)


def _unmarked_answer(reading: Reading) -> str | None:
    values, results = _values(reading), _results(reading)
    if results:
        return _with_alternatives(reading, _conclusion(reading, results[-1], values), values)
    if values:
        return _with_alternatives(reading, values[-1], values)
    spelled = [str(NUMBER_WORDS[token.text.lower()]) for token in reading.tokens if token.text.lower() in NUMBER_WORDS]
    return " or ".join(spelled if "or" in reading.words else spelled[-1:]) or None


def _values(reading: Reading) -> list[Side]:
    return [side for side in reading.expressions(reading.tokens) if side.tree.has("number", "/", "^")]


def _results(reading: Reading) -> list[Side]:
    """The right-hand end of each equation."""
    after_sign = {token for sign, token in pairwise(reading.tokens) if sign.text in ("=", "≈")}
    return [chain.sides[-1] for chain in reading.chains if chain.sides[-1].tokens[0] in after_sign]


def _conclusion(reading: Reading, result: Side, values: list[Side]) -> Side:
    """The last equation's result, unless a later sentence concludes with another number and leaves that one out."""
    later = [side for side in values if side.start >= result.end]
    if not later or any(side.tree.core == result.tree.core for side in later):
        return result
    between = _SENTENCE_END.split(reading.text[result.end : later[-1].start])
    return later[-1] if len(between) > 1 and _CONCLUDING.search(between[-1]) else result


def _with_alternatives(reading: Reading, chosen: Side, values: list[Side], *, listed: bool = False) -> str:
    """The value, and any others that "or" ties to it. With `listed`, a comma does so too."""

    def tied(left: Side, right: Side) -> bool:
        gap = reading.text[left.unlabelled[-1].end : right.start]
        is_range = gap.strip(" $") == "and" and reading.text[: left.start].rstrip(" $").lower().endswith("between")
        return bool(is_range or _HEDGE.fullmatch(gap) or (listed and _LIST.fullmatch(gap)))

    run = [chosen]
    for side in values:
        if side.start >= run[-1].end and tied(run[-1], side):
            run.append(side)
    for side in reversed(values):
        if side.end <= run[0].start and tied(side, run[0]):
            run.insert(0, side)
    return " or ".join(_with_unit(reading, side) for side in run)


def _with_unit(reading: Reading, side: Side) -> str:
    """The side's text, with as much of its label as is a unit."""
    value = side.unlabelled
    end = value[-1].end
    for token in side.tokens[len(value) :]:
        if is_measure(token.text) or token.kind in ("number", "close"):
            end = token.end
        elif token.text not in _UNIT_PARTS:
            break
    return reading.excerpt(side.start, end)


def _is_unworked(answer: str) -> bool:
    """A sum that is merely restated is not a result."""
    tokens = tokenize(answer)
    if any(token.kind not in ("number", "operator", "open", "close") or token.text == "^" for token in tokens):
        return False
    return any(a.kind in ("number", "close") and b.text in ("+", "-", "*") for a, b in pairwise(tokens))
