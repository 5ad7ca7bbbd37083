"""Exact arithmetic on named numbers, read from Python's syntax tree so that no text is ever run."""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

_OPERATIONS: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_FUNCTIONS: dict[str, Callable[..., int]] = {
    "gcd": math.gcd,
    "prime": lambda number: number > 1 and all(number % factor for factor in range(2, math.isqrt(number) + 1)),
    "square": lambda number: math.isqrt(number) ** 2 == number,
    "digit_sum": lambda number: sum(map(int, str(number))),
    "implies": lambda premise, conclusion: not premise or conclusion,
}


def evaluate(expression: str, values: Mapping[str, Fraction]) -> Fraction:
    """The exact value of an expression, with ^ for powers. A comparison is 1 if true and 0 if false."""
    return _value(_parse(expression), values)


def names(expression: str) -> set[str]:
    """The numbers that an expression names."""
    return {node.id for node in ast.walk(_parse(expression)) if isinstance(node, ast.Name)} - _FUNCTIONS.keys()


@lru_cache(maxsize=4096)
def _parse(expression: str) -> ast.expr:
    return ast.parse(expression.replace("^", "**"), mode="eval").body


def _value(node: ast.expr, values: Mapping[str, Fraction]) -> Fraction:
    match node:
        case ast.Name(name):
            return values[name]
        case ast.Constant(int(number)):
            return Fraction(number)
        case ast.BinOp(left, operation, right) | ast.Compare(left, [operation], [right]):
            return Fraction(_OPERATIONS[type(operation)](_value(left, values), _value(right, values)))
        case ast.Call(ast.Name(function), arguments):
            return Fraction(_FUNCTIONS[function](*(int(_value(argument, values)) for argument in arguments)))
    raise ValueError(f"Not arithmetic: {ast.unparse(node)}")
