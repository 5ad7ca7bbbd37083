"""Decide whether a given answer is the expected one."""

import re
from fractions import Fraction

from evolution.checks.answers.finals import marked_answer
from evolution.checks.answers.structure import Answer, Group, items_of, read_answer, without_name
from evolution.checks.arithmetic import Value, equal, evaluate, last_place
from evolution.checks.isolated.worker import Worker
from evolution.checks.parser import parse
from evolution.checks.relations.sampling import trials
from evolution.checks.tokens import Token, letters
from evolution.checks.tree import Node, apply
from evolution.checks.vocabulary import UNIT_SYMBOLS, is_measure, singular

MAX_CHARACTERS = 2000
# With this many digits, a decimal stands for the endless one that rounds to it.
_ENOUGH_DIGITS = 6
_MIRRORED = {">": "<", "≥": "≤"}
_MONEY = {
    # A dollar sign with no partner opens no formula.
    "dollar": re.compile(r"\\\$|\A[^$]*\$ ?[\d.][^$]*\Z|\bdollars?\b"),
    "cent": re.compile(r"¢|\bcents?\b"),
    "euro": re.compile(r"€|\beuros?\b"),
    "pound": re.compile(r"£|\bpounds?\b"),
}


class Matcher:
    """Compares answers. Numbers must be equal, or within a relative `tolerance` of the expected one."""

    def __init__(self, worker: Worker, tolerance: float = 0.0) -> None:
        self.worker = worker
        self.tolerance = Fraction(tolerance)

    def same(self, expected: str, given: str) -> bool:
        expected, given = (marked_answer(text) or text for text in (expected, given))
        if max(len(expected), len(given)) > MAX_CHARACTERS:
            return expected == given
        wanted, offered = ({kind for kind, sign in _MONEY.items() if sign.search(text)} for text in (expected, given))
        if wanted and offered and wanted.isdisjoint(offered):
            return False
        return self._answers(read_answer(expected), read_answer(given))

    def _answers(self, expected: Answer, given: Answer) -> bool:
        if not isinstance(expected, Group) and not isinstance(given, Group):
            return self._items(expected, given)
        wanted, offered = items_of(expected), items_of(given)
        if wanted != [expected] or offered != [given]:
            # A list stands for a set, so "1/2 or 0.5" is one answer and "12 or 13" is two.
            return all(any(self._answers(a, b) for a in wanted) for b in offered) and all(
                any(self._answers(a, b) for b in offered) for a in wanted
            )
        if not (isinstance(expected, Group) and isinstance(given, Group)):
            return False
        same_shape = expected.brackets == given.brackets and len(expected.items) == len(given.items)
        return same_shape and all(map(self._answers, expected.items, given.items))

    def _items(self, expected: list[Token], given: list[Token]) -> bool:
        if not expected or not given:
            return False
        if _spelling(expected) == _spelling(given):
            return True
        if all(token.kind == "word" and len(token.text) > 1 for token in expected + given):
            return False  # as algebra, "no" would be "on"
        if _signs(expected) and _signs(given):
            return self._relations(expected, given)
        expected, given = without_name(expected), without_name(given)
        if self._quantities(expected, given):
            return True
        first, second = _as_algebra(expected), _as_algebra(given)
        # As algebra a label has no value, so hours would pass for minutes.
        labels = [" ".join(tree.texts("label")) for tree in (first, second) if tree and tree.has("label")]
        return (len(labels) < 2 or _same_label(*labels)) and self._expressions(first, second)

    def _relations(self, expected: list[Token], given: list[Token]) -> bool:
        if _spelling(expected[:2]) == _spelling(given[:2]) and without_name(expected) != expected:
            return self._items(expected[2:], given[2:])
        first, second = _as_difference(expected), _as_difference(given)
        if first is None or second is None or first[0] != second[0] or not first[1].variables:
            return False
        return self.worker.ask("algebra.ratio", first[1], second[1]) in ((1, -1) if first[0] in "=≠" else (1,))

    def _quantities(self, expected: list[Token], given: list[Token]) -> bool:
        """Compare two numbers, either of which may have a unit."""
        if _as_quantity(expected)[1] or _as_quantity(given)[1]:  # beside "3 km", "2m" is no product
            expected, given = _with_units(expected), _with_units(given)
        (wanted, unit), (offered, given_unit) = _as_quantity(expected), _as_quantity(given)
        if wanted is None or offered is None:
            return False
        if not unit or not given_unit or _same_label(unit, given_unit):
            # A percent sign may be arithmetic, or the unit of a question that asks "what percent".
            bare = [tree.args[0] if tree.op == "%" else tree for tree in (wanted, offered)]
            return self._expressions(wanted, offered) or (bare != [wanted, offered] and self._expressions(*bare))
        found = self.worker.ask("units.convert", Node("label", (offered,), given_unit), Node("label", (wanted,), unit))
        return bool(found) and found["value"] is not None and self._close(found["target"], found["value"])

    def _expressions(self, expected: Node | None, given: Node | None) -> bool:
        if expected is None or given is None:
            return False
        if expected == given:
            return True
        a, b = evaluate(expected), evaluate(given)
        if a is not None and b is not None:
            if _rounds_to(a, given) or _rounds_to(b, expected):
                return True
            if self.tolerance or (isinstance(a, Fraction) and isinstance(b, Fraction)):
                return self._close(a, b)
        is_real = "i" not in expected.variables | given.variables
        if is_real and any(held is False for _, held in trials(expected, "=", given)):
            return False
        return self.worker.ask("algebra.same_value", expected, given) is True

    def _close(self, expected: Value, given: Value) -> bool:
        is_same = equal(expected, given) and bool(expected) == bool(given)
        return is_same or abs(Fraction(expected) - Fraction(given)) <= self.tolerance * abs(Fraction(expected))


def _spelling(tokens: list[Token]) -> list[str]:
    """Case counts in symbols and units, such as "GM" and "5 MW", but not in words."""
    spelling = [token.text for token in tokens]
    is_prose = all(token.kind == "word" and re.search("[aeiouAEIOU]", token.text) for token in tokens)
    return [word.lower() for word in spelling] if is_prose else spelling


def _signs(tokens: list[Token]) -> list[int]:
    return [i for i, token in enumerate(tokens) if token.kind == "relation"]


def _as_algebra(tokens: list[Token]) -> Node | None:
    """The expression, with each short word read as a product of variables."""
    is_letters = [token.kind == "word" and len(token.text) <= 3 for token in tokens]
    parsed = parse(
        [new for old, cut in zip(tokens, is_letters, strict=True) for new in (letters(old) if cut else [old])]
    )
    return parsed.tree if parsed else None


def _as_difference(tokens: list[Token]) -> tuple[str, Node] | None:
    """A relation with everything moved to one side, and ">" turned into "<"."""
    at = _signs(tokens)[0]
    sign, left, right = tokens[at].text, _as_algebra(tokens[:at]), _as_algebra(tokens[at + 1 :])
    if left is None or right is None:
        return None
    return (_MIRRORED[sign], apply("-", right, left)) if sign in _MIRRORED else (sign, apply("-", left, right))


def _with_units(tokens: list[Token]) -> list[Token]:
    return [token._replace(kind="word") if token.text in UNIT_SYMBOLS else token for token in tokens]


def _as_quantity(tokens: list[Token]) -> tuple[Node | None, str]:
    """The number, and the unit or noun at its end."""
    parsed = parse(tokens)
    if parsed is None or parsed.tree.variables:
        return None, ""
    last = parsed.tree.last
    if last.op != "label":
        return (None if parsed.tree.has("label") else parsed.tree), ""
    value = parsed.tree.substitute({last: last.args[0]})
    return (None, "") if len(parsed.tree.texts("label")) > 1 else (value, last.text)


def _same_label(first: str, second: str) -> bool:
    """Units must be the same, while nouns need only share a word: "red apples" are "apples"."""
    a, b = sorted(([singular(word) for word in label.split()] for label in (first, second)), key=len)
    if a == b[: len(a)]:  # "cups of flour" are "cups", but "miles per hour" are not "miles"
        return not any(word in ("/", "*", "per") or is_measure(word.partition("^")[0]) for word in b[len(a) :][:1])
    return not any(is_measure(word.partition("^")[0]) for word in a + b) and not set(a).isdisjoint(b)


def _rounds_to(value: Value, decimal: Node) -> bool:
    text, written = decimal.core.text, evaluate(decimal)
    if not re.fullmatch(r"\d*\.\d+", text) or len(text.replace(".", "").lstrip("0")) < _ENOUGH_DIGITS:
        return False
    is_endless = isinstance(value, float) or pow(10, value.denominator.bit_length(), value.denominator) != 0
    return is_endless and written is not None and abs(Fraction(value) - Fraction(written)) <= last_place(text) / 2
