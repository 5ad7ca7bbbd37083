"""Find the answer that a model's text commits to."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from evolution.checks.answers.qualifiers import qualified
from evolution.checks.answers.spelled import with_numerals
from evolution.checks.chains import Reading, Side
from evolution.checks.tokens import tokenize
from evolution.checks.vocabulary import LINKS, is_measure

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
_LIST = re.compile(r"(?:[\s$,]|and|\\[()]|\w(?:_\{?\w\}?)?\s*=)*")
_NAMED = re.compile(r"\b([A-Za-z])(?:_\{?\w\}?)?\s*=\s*\Z")
_PLURAL = re.compile(r"\bare[\s$:\\(]*\Z")
_RETRACTION = re.compile(r"\b(?:no,? wait|wait,? no|correction:|I mean)(?!\w)", re.IGNORECASE)
# A last sentence that tries the result out, and draws no conclusion of its own.
_CHECK = re.compile(
    r"(?:\A|(?<=\n)|(?<=\. ))[ *#(]*(?:(?:(?:to|let's|let us|we can) )?(?:double-)?(?:check|verif)\w*"
    r"(?:\**[:,]| (?:that|by|this|it)\b)"
    r"|(?:substitut|plugg?)\w*[^.\n]{0,20} back\b(?=.*\b(?:required|expected|confirm)))"
    rf"(?:(?!{_CONCLUDING.pattern})(?:[^.\n]|\.\d|(?<=:)\n)){{0,300}}\W{{0,20}}\Z",
    re.IGNORECASE,
)
# Any other short word may be a product of variables.
_SHORT_WORDS = (LINKS | {"of", "for", "the"}) - {"or", "and"}
_NAME_LENGTH = 20
_UNIT_PARTS = ("/", "*", "^", "-", "{", "per", "square", "cubic")


@lru_cache(maxsize=4096)
def final_answer(text: str) -> str | None:
    """The one result that a reply commits to. A hedge is returned whole, so that it matches no single answer."""
    for part in dict.fromkeys((_RETRACTION.split(text)[-1], text)):
        if answer := marked_answer(part) or _unmarked_answer(without_check(part)) or _unmarked_answer(part):
            return None if _is_unworked(answer) else answer
    return None


def answering_step(steps: Sequence[str]) -> int | None:
    """The place of the last step that states a result. A closing check counts if no other does."""
    places = list(reversed(range(len(steps))))
    if steps and not without_check(steps[-1]).strip():
        places.append(places.pop(0))
    return next((at for at in places if final_answer(steps[at])), None)


def last_answer(steps: Sequence[str]) -> str | None:
    """The last result that a solution states."""
    at = answering_step(steps)
    return None if at is None else final_answer(steps[at])


def without_check(text: str) -> str:
    """The text before a closing sentence such as "Check: 391 / 17 = 23"."""
    check = _CHECK.search(text)
    return text[: check.start()] if check and not marked_answer(check[0]) else text


def values_in(reading: Reading) -> list[Side]:
    return [side for side in reading.expressions(reading.tokens) if side.tree.has("number", "/", "^")]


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
    values, results = values_in(reading), _results(reading)
    is_prose = any(len(word) > 3 or word in _SHORT_WORDS for word in reading.words)
    is_worked = any(chain.relations and not chain.sides[0].tree.variables for chain in reading.chains)
    if not values and (spelled := with_numerals(sentence)) != sentence and len(sentence.split()) > 3:
        return _stated_answer(spelled) if spelled.split()[0].isdecimal() else None
    if not values or not (is_prose or is_worked):
        return sentence.strip("$ ") if not is_prose or len(sentence.split()) <= 3 else None
    if "not" in reading.text[: values[0].start].lower().split():
        return sentence
    # In "7, since 3 + 4 = 7" the answer comes first; in "3 + 4 = 7" it comes last.
    is_first = not results or (values[0].tree.is_worked_out and values[0].start < reading.chains[0].sides[0].start)
    return _with_alternatives(reading, values[0] if is_first else results[0], values, listed=True)


def _unmarked_answer(text: str) -> str | None:
    reading = Reading(text)
    values, results = values_in(reading), _results(reading)
    if results:
        return _with_alternatives(reading, _conclusion(reading, results[-1], values), values)
    if values:
        return _with_alternatives(reading, values[-1], values)
    spelled = with_numerals(text)
    return None if spelled == text else _unmarked_answer(f": {spelled}")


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
    """The value, and any others that "or" ties to it. With `listed`, or among roots, a comma does so too."""

    def tied(left: Side, right: Side) -> bool:
        gap = reading.text[left.unlabelled[-1].end : right.start]
        is_range = gap.strip(" $") == "and" and reading.text[: left.start].rstrip(" $").lower().endswith("between")
        return bool(is_range or _HEDGE.fullmatch(gap) or (_LIST.fullmatch(gap) and (listed or are_roots(left, right))))

    def are_roots(left: Side, right: Side) -> bool:
        """As in "x = 2 and x = 3", or "they are 1, 2 and 3"."""
        first, second = (_NAMED.search(reading.text[: side.start][-_NAME_LENGTH:]) for side in (left, right))
        if first and second:
            return first[1] == second[1]
        return bool(_PLURAL.search(reading.text[: left.start].rstrip("0123456789-/,$ ")[-_NAME_LENGTH:]))

    run = [chosen]
    for side in values:
        if side.start >= run[-1].end and tied(run[-1], side):
            run.append(side)
    for side in reversed(values):
        if side.end <= run[0].start and tied(side, run[0]):
            run.insert(0, side)
    return " or ".join(dict.fromkeys(qualified(reading, side, _unit_end(side)) for side in run))


def _unit_end(side: Side) -> int:
    """Where the side ends, with as much of its label as is a unit."""
    value = side.unlabelled
    end = value[-1].end
    for token in side.tokens[len(value) :]:
        if is_measure(token.text) or token.kind in ("number", "close"):
            end = token.end
        elif token.text not in _UNIT_PARTS:
            break
    return end


def _is_unworked(answer: str) -> bool:
    """A sum that is merely restated is not a result."""
    tokens = tokenize(answer)
    if any(token.kind not in ("number", "operator", "open", "close") or token.text == "^" for token in tokens):
        return False
    return any(a.kind in ("number", "close") and b.text in ("+", "-", "*") for a, b in pairwise(tokens))
