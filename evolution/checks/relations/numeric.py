"""Judge a relation between two numbers, allowing for all the ways in which people write a true one loosely."""

from fractions import Fraction

from evolution.checks.arithmetic import evaluate, last_place, show
from evolution.checks.isolated.worker import Worker
from evolution.checks.relations.sampling import holds
from evolution.checks.result import StepCheck, consistent, proved, refuted, undecided
from evolution.checks.tree import Node, apply, number
from evolution.checks.vocabulary import UNIT_SYMBOLS, is_measure, singular, words

# How far "≈" stretches.
_ROUGHLY = Fraction(1, 10)
_CONVERSIONS = (7, 12, 16, 24, 60, 100, 1000, 3600)
# These SI units combine with no factor between them.
_COHERENT = words("kg m s N J W Pa V A Hz")
_CYCLES = {"am": 12, "pm": 12, "o'clock": 12, "degrees": 360}
_REPEATING = ("33", "66", "67", "17", "83", "11")


def compare(left: Node, relation: str, right: Node, texts: tuple[str, str]) -> StepCheck:
    """The verdict on the numbers alone. `texts` are the two sides as they were written."""
    a, b = evaluate(left), evaluate(right)
    if a is None or b is None:
        return undecided()
    held = holds(a, relation, b)
    if held:
        is_exact = isinstance(a, Fraction) and isinstance(b, Fraction) and not (left.has("label") or right.has("label"))
        detail = f"{texts[0]} {relation} {texts[1]} holds"
        return proved(detail) if is_exact else consistent(detail)
    a, b = Fraction(a), Fraction(b)
    slack = rounding(left, result=left.is_numeral) + rounding(right, result=True)
    if relation in ("=", "≈") and abs(a - b) < slack:
        return consistent(f"{texts[0]} is {texts[1]} after rounding")
    if held is None or abs(a - b) < slack or _is_loose(left, relation, right, a, b, slack):
        return undecided()
    if relation not in ("=", "≈"):
        return refuted(f"{texts[0]} {relation} {texts[1]} is false: the sides are {show(a)} and {show(b)}")
    if right.is_worked_out:
        return refuted(f"{texts[0]} is {show(a)}, not {show(b)}")
    return refuted(f"{texts[0]} is {show(a)}, but {texts[1]} is {show(b)}")


def compare_units(left: Node, right: Node, texts: tuple[str, str], worker: Worker) -> StepCheck | None:
    """The verdict on an equation between physical quantities. None if it is not plainly one."""
    labels = left.texts("label") + right.texts("label")
    if len(set(labels)) < 2 or not (_is_physical(left) and _is_physical(right)):
        return None
    found = worker.ask("units.convert", left, right)
    if found is None:
        return None
    if found["value"] is None:
        # "2 h = 120 km" is a proportion, and "3 * 2 kg = 6 N" leaves a unit out.
        if len(left.texts("label")) < 2:
            return None
        return refuted("{} = {} sets {} against {}".format(*texts, *found["units"]), "units")
    converted, target = found["value"], found["target"]
    if abs(converted - target) <= rounding(right, result=True) + abs(target) / 100:
        return consistent(f"{texts[0]} = {texts[1]} holds, units included")
    if not right.is_worked_out:
        return undecided()
    detail = f"{texts[0]} is {converted:.6g} {found['units'][1]}, not {target:.6g}"
    is_fraction = abs(converted - target) < 1 and not rounding(right, result=True)
    return undecided() if is_fraction else refuted(detail, "units")


def rounding(tree: Node, *, result: bool) -> Fraction:
    """How far the value would move if each decimal that may have been rounded were one off in its last place."""
    value, slack = evaluate(tree), Fraction(0)
    for text in set(tree.texts("number")):
        places = text.partition(".")[2]
        may_be_rounded = (result and places) or len(places) > 2 or places.endswith(_REPEATING) or "e" in text.lower()
        if may_be_rounded and value is not None:
            moved = evaluate(tree, {number(text): Fraction(text) + last_place(text)})
            slack += abs(Fraction(value if moved is None else moved) - Fraction(value))
    return slack


def _is_physical(tree: Node) -> bool:
    """Whether there are units, all of them symbols, and every number but a formula's 1/2 or exponent has one."""
    parts = [part.partition("^")[0] for label in tree.texts("label") for part in label.split()]
    return bool(parts) and (UNIT_SYMBOLS | {"/", "*"}).issuperset(parts) and not _bare(tree) - {"1", "2", "0.5"}


def _bare(tree: Node) -> set[str]:
    if tree.op == "label" or (tree.op == "*" and tree.args[1].core.op == "^" and tree.args[1].op == "label"):
        return set()
    if tree.op == "number":
        return {tree.text}
    return set().union(*map(_bare, tree.args[:1] if tree.op == "^" else tree.args))


def _is_loose(left: Node, relation: str, right: Node, a: Fraction, b: Fraction, slack: Fraction) -> bool:
    """Whether a relation that is false as written has a common reading that is true."""
    is_near = abs(a - b) <= max(_ROUGHLY * abs(a), 1 if b.denominator == 1 else 0)
    return (
        (relation == "≈" and is_near)
        or (relation in "=≈" and _drops_fraction(a, right, b))
        or (relation in "=≈" and _wraps_round(right, a - b))
        or _mixes_kinds(left, right)
        or _may_convert(left, right, a, b, slack)
        or _has_bare_e(left)
        or _has_bare_e(right)
        or (left.core.op == "mixed" and not right.has("mixed"))  # 2 1/2 may be a product
    )


def _wraps_round(right: Node, difference: Fraction) -> bool:
    """Whether the result is a time of day or an angle, and is off by whole turns."""
    cycles = (_CYCLES.get(label.split()[0].lower()) for label in right.texts("label"))
    return any(cycle and difference % cycle == 0 for cycle in cycles)


def _may_convert(left: Node, right: Node, a: Fraction, b: Fraction, slack: Fraction) -> bool:
    """Whether a change of unit that is not written out may account for the difference."""
    both = apply("=", left, right)
    labels = both.texts("label")
    if both.has("arcsin", "arccos", "arctan") or ("degrees" in labels and "pi" in both.texts("name")):
        return True
    names = (word.partition("^")[0] for label in labels for word in label.split())
    measures = {singular(word) for word in names if is_measure(word)}
    if len(measures) > 1 and not measures <= _COHERENT and not _is_rate(left):
        return True
    factors = [*(_CONVERSIONS if measures else ()), *([100] if both.has("%") else [])]
    factors += [int(node.args[1].text) for node in both.walk() if node.op == "scaled"]
    return any(min(abs(a * k - b), abs(a / k - b)) <= slack for k in factors)


def _is_rate(tree: Node) -> bool:
    """Whether this is a rate times an amount in the rate's own unit, which needs no conversion."""
    if tree.op != "*" or any(arg.op != "label" for arg in tree.args):
        return False
    amount, rate = sorted(([singular(word) for word in arg.text.split()] for arg in tree.args), key=len)
    return rate[-2:] in (["/", *amount], ["per", *amount])


def _drops_fraction(a: Fraction, right: Node, b: Fraction) -> bool:
    """Whether a whole number stands for a quotient: a remainder is left out, or the result rounded up."""
    unit = Fraction(1, 100) if right.has("%") else 1
    return right.is_numeral and (b / unit).denominator == 1 and abs(a - b) < unit and a != b


def _mixes_kinds(left: Node, right: Node) -> bool:
    """Whether a sum has terms that are not what they seem: "50 + 10%", or "2 shirts + 3 hats = 40 dollars"."""
    sums = (node for node in apply("=", left, right).walk() if node.op in ("+", "-"))
    if any(len({arg.op == "%" for arg in node.args if arg.is_numeral}) > 1 for node in sums):
        return True
    kinds = {_kind(term) for side in (left, right) for term in _terms(side) if term.is_numeral}
    is_labelled = any(term.is_numeral and _kind(term) for term in _terms(left))
    return is_labelled and (len(kinds) > 1 or (left.is_numeral and _kind(left) != _kind(right)))


def _has_bare_e(tree: Node) -> bool:
    """An e with no exponent may be a variable."""
    return tree.texts("name").count("e") > sum(node.op == "^" and node.args[0].text == "e" for node in tree.walk())


def _terms(tree: Node) -> list[Node]:
    return [term for arg in tree.args for term in _terms(arg)] if tree.op in ("+", "-") else [tree]


def _kind(term: Node) -> str:
    return "".join(singular(label.split()[0]) for label in term.texts("label"))
