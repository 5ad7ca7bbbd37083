"""What can be learnt about expressions with variables by evaluating them at a few fixed points."""

import itertools
import operator
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from evolution.checks.arithmetic import Value, Values, equal, evaluate, show
from evolution.checks.tree import Node, name

# Positive, since a text often takes its variables to be so without saying it.
POSITIVE = [Fraction(n) for n in (2, 3, 7, 13)] + [Fraction(1, 3)]
_MAX_POINTS = 150
_ORDERS: dict[str, Callable[[Value, Value], bool]] = {
    "<": operator.lt,
    "≤": operator.lt,
    ">": operator.gt,
    "≥": operator.gt,
}


def holds(left: Value, relation: str, right: Value) -> bool | None:
    """Whether two values stand in a relation. None if floating point cannot tell."""
    if not equal(left, right):
        return _ORDERS[relation](left, right) if relation in _ORDERS else relation == "≠"
    if relation in ("=", "≈", "≤", "≥"):
        return True
    return False if isinstance(left, Fraction) and isinstance(right, Fraction) else None


def trials(
    left: Node, relation: str, right: Node, samples: Sequence[Fraction] = POSITIVE, *, thorough: bool = False
) -> Iterator[tuple[Values, bool | None]]:
    """Points, each with whether the relation holds there: None where a side is undefined."""
    names = [name(text) for text in sorted(left.variables | right.variables)]
    rotations = (itertools.islice(itertools.cycle(samples), i, i + len(names)) for i in range(len(samples)))
    grid = itertools.product(samples, repeat=len(names)) if thorough else ()
    for values in itertools.islice(itertools.chain(rotations, grid), _MAX_POINTS):
        point = dict(zip(names, values, strict=True))
        yield point, holds_at(left, relation, right, point)


def holds_at(left: Node, relation: str, right: Node, point: Values) -> bool | None:
    a, b = evaluate(left, point), evaluate(right, point)
    return None if a is None or b is None else holds(a, relation, b)


def counterexample(left: Node, right: Node, point: Values) -> str:
    """The sides' values at a point, as a phrase."""
    where = ", ".join(f"{node.text} = {show(value)}" for node, value in point.items())
    a, b = (show(evaluate(side, point) or Fraction(0)) for side in (left, right))
    return f"{f'at {where} ' if where else ''}the left side is {a} and the right side is {b}"


def degree(tree: Node) -> int | None:
    """An upper bound on the degree of a polynomial. None for any other expression."""
    if not tree.variables:
        return 0
    if tree.op == "name":
        return 1
    degrees = [found for arg in tree.args if (found := degree(arg)) is not None]
    if len(degrees) < len(tree.args):
        return None
    if tree.op in ("+", "-", "neg") or (tree.op == "/" and not degrees[1]):
        return max(degrees)
    if tree.op == "^" and tree.args[1].text.isdecimal() and len(tree.args[1].text) < 4:
        return degrees[0] * int(tree.args[1].text)
    return sum(degrees) if tree.op == "*" else None


def linear_root(difference: Node) -> Fraction | None:
    """The one zero of an expression that is linear in its one variable."""
    if len(difference.variables) != 1 or degree(difference) != 1:
        return None
    variable = name(*difference.variables)
    at_zero, at_one = (evaluate(difference, {variable: Fraction(x)}) for x in (0, 1))
    if isinstance(at_zero, Fraction) and isinstance(at_one, Fraction) and at_zero != at_one:
        return at_zero / (at_zero - at_one)
    return None
