"""Exact arithmetic on named numbers, read from Python's syntax tree so that no text is ever run."""

import ast
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

_OPERATIONS: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
}


def evaluate(expression: str, values: Mapping[str, Fraction]) -> Fraction:
    """The exact value of an expression in + - * / % ^ and brackets."""
    return _value(_parse(expression), values)


@lru_cache(maxsize=4096)
def _parse(expression: str) -> ast.expr:
    return ast.parse(expression.replace("^", "**"), mode="eval").body


def _value(node: ast.expr, values: Mapping[str, Fraction]) -> Fraction:
    match node:
        case ast.Name(name):
            return values[name]
        case ast.Constant(int(number)):
            return Fraction(number)
        case ast.BinOp(left, operation, right):
            return Fraction(_OPERATIONS[type(operation)](_value(left, values), _value(right, values)))
    raise ValueError(f"Not arithmetic: {ast.unparse(node)}")
