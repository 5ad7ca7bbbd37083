"""Evaluate a tree in bounded time: exactly where its value is rational, in floating point where it is not."""

import math
import operator
from collections.abc import Callable, Mapping
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

from evolution.checks.tree import Node, number

Value = Fraction | float
Values = Mapping[Node, Value]

MAX_DIGITS = 1000
_MAX_BITS = 4 * MAX_DIGITS
_MAX_FACTORIAL = 400
_CONSTANTS = {"pi": math.pi, "e": math.e}


def evaluate(tree: Node, values: Values | None = None) -> Value | None:
    """The real value, with `values` standing in for names or any other nodes. None if unknown, undefined or huge."""
    try:
        return _evaluate(tree, values or {})
    except (ArithmeticError, ValueError, KeyError):
        return None


def numeral(text: str) -> Fraction | None:
    """The value of a numeral, unless it is huge."""
    value = evaluate(number(text))
    return None if value is None else Fraction(value)


def last_place(text: str) -> Fraction:
    """The worth of a numeral's last digit."""
    return Fraction(10) ** int(Decimal(text).as_tuple().exponent)


def equal(left: Value, right: Value) -> bool:
    """Exact for fractions, and within the error of floating point otherwise."""
    if isinstance(left, Fraction) and isinstance(right, Fraction):
        return left == right
    left, right = Fraction(left), Fraction(right)
    scale = max(abs(left), abs(right)) if left and right else 1
    return abs(left - right) * 10**9 <= scale


def show(value: Value) -> str:
    """A value as one would write it in feedback."""
    exact = Fraction(value)
    if isinstance(value, Fraction) and len(str(value)) < 30 and (value.denominator == 1 or 10**6 % value.denominator):
        return str(value)
    rounded = Context(prec=12).divide(exact.numerator, exact.denominator).normalize()
    return f"{rounded:f}" if abs(rounded.adjusted()) < 12 else f"{rounded:e}"


def _evaluate(tree: Node, values: Values) -> Value:
    if not tree.args and tree in values:
        return values[tree]
    if tree.op == "number":
        if len(tree.text) > MAX_DIGITS or abs(Decimal(tree.text).adjusted()) > MAX_DIGITS:
            raise OverflowError
        return Fraction(tree.text)
    if tree.op == "name":
        return _CONSTANTS[tree.text]
    if tree.op in _TRIGONOMETRY:
        return _trigonometric(tree, _evaluate(tree.args[0], values))
    value: Value = _OPERATIONS[tree.op](*(_evaluate(arg, values) for arg in tree.args))
    if _bits(value) > _MAX_BITS if isinstance(value, Fraction) else not math.isfinite(value):
        raise OverflowError
    return value


def _trigonometric(tree: Node, angle: Value) -> float:
    in_degrees = "degrees" in tree.texts("label")
    # The unit is in doubt in sin(30), and in cos(60° - x), whose x may be in radians elsewhere.
    if tree.variables if in_degrees else angle and not tree.has("name"):
        raise ValueError
    value = _TRIGONOMETRY[tree.op](math.radians(angle) if in_degrees else angle)
    if abs(value) > 1e9 or math.fabs(angle) > 1e5:
        raise OverflowError
    return 0.0 if abs(value) < 1e-10 and math.fabs(angle) > 1 else value


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _power(base: Value, exponent: Value) -> Value:
    if base == exponent == 0:
        raise ValueError
    if isinstance(base, Fraction) and isinstance(exponent, Fraction):
        if (_bits(base) - 1) * abs(exponent) > _MAX_BITS:
            raise OverflowError
        if exponent.denominator == 1:
            return base**exponent.numerator
        if exponent.denominator <= 12:
            root = Fraction(math.pow(base, 1 / exponent.denominator)).limit_denominator(10**6)
            if root**exponent.denominator == base:
                return root**exponent.numerator
    result = math.pow(base, exponent)
    if base and not result:  # underflow would make all tiny numbers equal
        raise OverflowError
    return result


def _add(left: Value, right: Value) -> Value:
    total: Value = left + right
    if isinstance(total, float) and abs(total) < 1e-6 * math.fabs(left):  # what is left is mostly error
        raise ValueError
    return total


def _count(value: Value) -> int:
    if value != int(value) or value > _MAX_FACTORIAL:
        raise ValueError
    return int(value)


_TRIGONOMETRY: dict[str, Callable[[Value], float]] = {
    "sin": math.sin,
    "cos": math.cos,
    "tan": math.tan,
    "cot": lambda x: 1 / math.tan(x),
    "sec": lambda x: 1 / math.cos(x),
    "csc": lambda x: 1 / math.sin(x),
}
# The meanings that suit any kind of number, SymPy's and Pint's included.
OPERATORS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "mixed": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "scaled": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "neg": operator.neg,
    "abs": abs,
    "%": lambda x: x / 100,
}
_OPERATIONS: dict[str, Callable[..., Any]] = {
    **OPERATORS,
    **{name: getattr(math, name) for name in ("sinh", "cosh", "tanh")},
    **{f"arc{name}": getattr(math, f"a{name}") for name in ("sin", "cos", "tan")},
    "+": _add,
    "-": lambda left, right: _add(left, -right),
    "^": _power,
    "exp": lambda x: _power(math.e, x),
    "sqrt": lambda x: _power(x, Fraction(1, 2)),
    "root": lambda degree, x: _power(x, 1 / degree),
    "ln": math.log,
    # With no base, "log" is natural to some writers and decimal to others.
    "log": lambda x, base=0: math.log(x, base),
    "!": lambda n: Fraction(math.factorial(_count(n))),
    "binom": lambda n, k: Fraction(math.comb(_count(n), _count(k))),
    "label": lambda x: x,
}
