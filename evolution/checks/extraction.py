"""Pick things out of a model's text: the answer that it commits to, its numerals, and the results of its sums."""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from evolution.checks.arithmetic import numeral
from evolution.checks.chains import Chain, Reading, Side
from evolution.checks.tokens import ANNOTATION, Token, tokenize
from evolution.checks.vocabulary import NUMBER_WORDS, is_measure

BLANK = "___"
MARKER = re.compile(
    r"####(?=\s*[-$\\(.\d]|[ \t]*\S+\s*\Z)|\banswer\b[* ]*(?:is\b|would be\b|will be\b|[:=])[:*\s]*", re.I
)
_BOX = re.compile(r"\\(?:boxed|fbox)\s*\{")
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)(?<!\d!)|\n")
_CONCLUDING = re.compile(r"\b(?:so|therefore|thus|hence)\b", re.I)
# What may stand between the alternatives of a hedge or the members of a list.
_ALTERNATIVE = re.compile(r"[^.\n]{0,25}\b(?:or|maybe|perhaps|possibly)\b[^.\n]{0,20}|[\s$]*to[\s$]*", re.I)
_LISTED = re.compile(r"(?:[\s$,]|and|\\[()]|\w\s*=)*")
_UNIT_PARTS = ("/", "*", "^", "-", "{", "}", "per", "square", "cubic")


def numbers_in(text: str) -> set[Fraction]:
    """The numerals written in a text, without their signs."""
    tokens = tokenize(ANNOTATION.sub(r" \1 ", text))
    values = (numeral(token.text) for token in tokens if token.kind == "number")
    return {value for value in values if value is not None}


def final_answer(text: str) -> str | None:
    """The one result that a reply commits to. A hedge is returned whole, so that it matches no single answer."""
    if _BOX.search(text) or MARKER.search(text):
        marked = marked_answer(text)
        if marked is not None:
            return None if _is_unworked(marked) else marked
    reading = Reading(text)
    values = _values(reading)
    results = [chain.sides[-1] for chain in reading.chains if _has_result(reading, chain)]
    if not results:
        spelled = [token.text.lower() for token in reading.tokens if token.text.lower() in NUMBER_WORDS]
        if not values:
            return (
                " or ".join(str(NUMBER_WORDS[word]) for word in spelled[-2 if "or" in reading.words else -1 :]) or None
            )
        answer = _with_alternatives(reading, values[-1], values)
    else:
        answer = _with_alternatives(reading, _conclusion(reading, results[-1], values), values)
    return None if _is_unworked(answer) else answer


def marked_answer(text: str) -> str | None:
    """What the text marks as its answer: with a box, "####" or "the answer is"."""
    if boxes := list(_boxes(text)):
        last_sentence = [(start, end) for start, end in boxes if not _SENTENCE_END.search(text, end, boxes[-1][0])]
        return ", ".join(dict.fromkeys(text[start:end].strip() for start, end in last_sentence)) or None
    for marker in reversed(list(MARKER.finditer(text))):
        sentence = _SENTENCE_END.split(text[marker.end() :].strip().removeprefix("\\[").strip(), maxsplit=1)[0]
        if answer := _stated(sentence.strip(" *:")):
            return answer
    return None


def blank_result(step: str) -> str | None:
    """The step with its calculations and their results blanked out, or None if it has no calculation."""
    reading = Reading(ANNOTATION.sub("", step))
    chains = [chain for chain in reading.chains if _is_calculation(chain)]
    if not chains:
        return None
    text = reading.text
    for chain in reversed(chains):
        first, last = chain.sides[0], chain.sides[-1]
        keeps_left = chain.relations and (first.tree.variables or (not reading.words and len(chains) == 1))
        start = chain.sides[1 if keeps_left else 0].start
        end = _bare(last)[-1].end
        start -= text[start - 1 : start] == "$" and not keeps_left and text[end : end + 1] != "$"
        hidden = re.escape(text[last.start : end])
        # The prose after a calculation often repeats its result.
        rest = re.sub(rf"(?<![\w.]){hidden}(?!\w|[.,]\d)", BLANK, text[end:])
        unclosed = text.count("{", start, end) - text.count("}", start, end)
        text = (
            text[:start] + BLANK + re.sub(r"^\s*\}", "", rest, count=1) if unclosed > 0 else text[:start] + BLANK + rest
        )
    return text


def _is_calculation(chain: Chain) -> bool:
    has_work = any(side.tree.core.args for side in chain.sides)
    return has_work and bool(chain.relations) and {"=", "≈"}.issuperset(chain.relations)


def _boxes(text: str) -> Iterator[tuple[int, int]]:
    end = 0
    while box := _BOX.search(text, end):
        depth = 1
        for brace in re.compile(r"(?<!\\)[{}]").finditer(text, box.end()):
            depth += 1 if brace[0] == "{" else -1
            if not depth:
                end = brace.start()
                yield box.end(), end
                break
        else:
            return


def _stated(sentence: str) -> str | None:
    """The answer in the words that follow a marker."""
    reading = Reading(f"({sentence}"[1:])
    values = _values(reading)
    worked = [chain for chain in reading.chains if _has_result(reading, chain)]
    is_prose = any(len(word) > 1 and word not in ("or", "and") for word in reading.words)
    if not values or not (is_prose or any(not chain.sides[0].tree.variables for chain in worked)):
        return sentence.strip("$ ") if len(sentence.split()) <= 3 or not is_prose else None
    if "not" in reading.text[: values[0].start].lower().split():
        return None
    return _with_alternatives(reading, worked[0].sides[-1] if worked else values[0], values, listed=True)


def _values(reading: Reading) -> list[Side]:
    return [side for side in reading.expressions(reading.tokens) if side.tree.has("number", "/", "^")]


def _has_result(reading: Reading, chain: Chain) -> bool:
    """Whether the chain ends on the right of an equals sign."""
    at = reading.tokens.index(chain.sides[-1].tokens[0])
    return at > 0 and reading.tokens[at - 1].text in ("=", "≈")


def _conclusion(reading: Reading, result: Side, values: list[Side]) -> Side:
    """The last equation's result, unless a later sentence concludes with another number and leaves that one out."""
    later = [side for side in values if side.start >= result.end]
    if not later or any(side.tree.core == result.tree.core for side in later):
        return result
    between = _SENTENCE_END.split(reading.text[result.end : later[-1].start])
    return later[-1] if len(between) > 1 and _CONCLUDING.search(between[-1]) else result


def _with_alternatives(reading: Reading, chosen: Side, values: list[Side], *, listed: bool = False) -> str:
    """The value, and any that "or" ties to it."""

    def tied(left: Side, right: Side) -> bool:
        gap = reading.text[_bare(left)[-1].end : right.start]
        is_range = gap.strip(" $") == "and" and reading.text[: left.start].rstrip(" $").endswith("between")
        return bool(is_range or _ALTERNATIVE.fullmatch(gap) or (listed and _LISTED.fullmatch(gap)))

    run = [chosen]
    for side in values:
        if side.start >= run[-1].end and tied(run[-1], side):
            run.append(side)
    for side in reversed(values):
        if (
            side.end <= run[0].start
            and tied(side, run[0])
            and (chosen.tree.is_worked_out and not _follows_sign(reading, chosen, side))
        ):
            run.insert(0, side)
    return " or ".join(_with_unit(reading, side) for side in run)


def _follows_sign(reading: Reading, chosen: Side, other: Side) -> bool:
    return "=" in reading.text[other.end : chosen.start] and "or" not in reading.text[other.end : chosen.start]


def _bare(side: Side) -> list[Token]:
    """The side's tokens up to the label at its end."""
    tokens = list(side.tokens)
    if labels := side.tree.texts("label"):
        first, count = labels[-1].split()[0].partition("^")[0], len(labels[-1].split())
        starts = [i for i, token in enumerate(tokens) if token.text == first and token.kind == "word"]
        if starts and side.tree.last.op == "label" and count:
            return tokens[: starts[-1]]
    return tokens


def _with_unit(reading: Reading, side: Side) -> str:
    """The side's text, without any of its label that is not a unit."""
    tokens = _bare(side)
    end = tokens[-1].end
    for token in side.tokens[len(tokens) :]:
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
