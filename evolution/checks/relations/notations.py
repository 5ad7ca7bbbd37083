"""Notation that means something else to some writers: a dot between thousands, and `^` as exclusive or."""

import re
from collections.abc import Iterator
from fractions import Fraction

from evolution.checks.arithmetic import evaluate
from evolution.checks.tree import Node, number

_GROUPED = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_PLAIN_CARET = re.compile(r"\^(?!\s*\{)")


def other_readings(left: Node, right: Node, text: str = "") -> Iterator[tuple[Node, Node]]:
    """The two sides as such a writer means them. `text` is how they were written."""
    numerals = left.texts("number") + right.texts("number")
    if whole := {number(n): number(n.replace(".", "")) for n in numerals if _GROUPED.fullmatch(n)}:
        yield left.substitute(whole), right.substitute(whole)
    if _PLAIN_CARET.search(text):
        yield _with_xor(left), _with_xor(right)


def may_be_equal(left: Node, right: Node, text: str = "") -> bool:
    values = ((evaluate(a), evaluate(b)) for a, b in other_readings(left, right, text))
    return any(a is not None and a == b for a, b in values)


def _with_xor(tree: Node) -> Node:
    tree = tree._replace(args=tuple(map(_with_xor, tree.args)))
    if tree.op == "^":
        a, b = map(evaluate, tree.args)
        if isinstance(a, Fraction) and isinstance(b, Fraction) and a.denominator == b.denominator == 1:
            return number(a.numerator ^ b.numerator)
    return tree
