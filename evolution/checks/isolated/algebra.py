"""Questions for SymPy. Loaded only in the worker; expressions are built from trees, never from text."""

from collections.abc import Callable, Iterator
from typing import Any

import sympy

from evolution.checks.arithmetic import OPERATORS, numeral
from evolution.checks.tree import Node
from evolution.checks.vocabulary import FUNCTIONS

_MAX_BITS = 10**6


def _power(base: Any, exponent: Any) -> Any:
    """SymPy would work out any power of two numbers, however long that took."""
    if base.is_Rational and exponent.is_Rational and abs(exponent) * ((base.p * base.q).bit_length() - 1) > _MAX_BITS:
        raise OverflowError
    return base**exponent


_CONSTANTS = {"pi": sympy.pi, "e": sympy.E}
_PROBES = [sympy.Rational(n, 7) for n in (5, 11, 17, 3)]
_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(sympy, name.replace("arc", "a")) for name in FUNCTIONS - {"abs"}},
    **OPERATORS,
    "^": _power,
    "root": lambda degree, x: sympy.real_root(x, degree),
    "!": sympy.factorial,
    "binom": sympy.binomial,
    # Which logarithm a bare "log" means is unknown, so its base stays a symbol.
    "log": lambda x, base=None: sympy.log(x, base or sympy.Symbol("base", positive=True)),
    "derivative": sympy.diff,
    "integral": lambda f, x, *limits: sympy.integrate(f, (x, *limits)),
}
_DOMAINS: dict[str, Callable[..., Any]] = {
    "/": lambda _, divisor: sympy.Ne(divisor, 0),
    "^": lambda x, power: (
        (sympy.Ne(x, 0) | (power >= 0)) if power.is_integer else (x >= 0 if power.is_positive else x > 0)
    ),
    "root": lambda degree, x: sympy.true if degree.is_odd else x >= 0,
    "log": lambda x, base=2: sympy.And(x > 0, base > 0, sympy.Ne(base, 1)),
    "ln": lambda x: x > 0,
    **{op: lambda x: x >= 0 for op in ("sqrt", "!")},
    **{op: lambda x: sympy.Ne(sympy.cos(x), 0) for op in ("tan", "sec")},
    **{op: lambda x: sympy.Ne(sympy.sin(x), 0) for op in ("cot", "csc")},
    **{op: lambda x: abs(x) <= 1 for op in ("arcsin", "arccos")},
}


def build(tree: Node, **assumptions: bool) -> Any:
    """The SymPy expression of a tree. Its variables are real, unless more is assumed."""
    if tree.op == "number":
        return sympy.Rational(numeral(tree.text))
    if tree.op == "name":
        return _CONSTANTS.get(tree.text) or sympy.Symbol(tree.text, real=True, **assumptions)
    args = [build(arg, **assumptions) for arg in tree.args]
    if tree.op == "label" and tree.text == "degrees":
        return sympy.rad(args[0])
    return _OPERATIONS[tree.op](*args)


def identical(left: Node, right: Node, assumptions: dict[str, bool] | None = None) -> bool | None:
    """True if the two are proved equal, False if they differ at some positive values of their variables."""
    return _vanishes(build(left, **assumptions or {}) - build(right, **assumptions or {}))


def same_value(left: Node, right: Node) -> bool | None:
    """As `identical`, with i the imaginary unit."""
    return _vanishes((build(left) - build(right)).subs(sympy.Symbol("i", real=True), sympy.I))


def antiderivative(integrand: Node, variable: Node, candidate: Node) -> bool | None:
    # On the positive axis ln(x) and ln|x| are both right, as textbooks have it.
    f, x, answer = (build(tree, positive=True) for tree in (integrand, variable, candidate))
    return _vanishes(sympy.diff(answer, x) - f)


def is_positive(tree: Node, strictly: bool, assumptions: dict[str, bool]) -> bool:
    """Whether the expression is proved positive, or at least not negative."""
    expression = build(tree, **assumptions)
    forms = (expression, sympy.expand(expression), sympy.factor(expression))
    return any(form.is_positive if strictly else form.is_nonnegative for form in forms)


def is_factored(tree: Node) -> bool:
    bases = (factor.as_base_exp()[0] for factor in sympy.Mul.make_args(build(tree)))
    return all(sum(power for _, power in sympy.factor_list(base)[1]) <= 1 for base in bases)


def ratio(left: Node, right: Node) -> int | None:
    """The sign of left / right, if that is a constant."""
    quotient = sympy.simplify(build(left) / build(right))
    return int(sympy.sign(quotient)) if quotient.is_number else None


def are_the_roots(difference: Node, variable: Node, candidates: list[Node]) -> bool | None:
    """Whether the candidates are all the real zeros of an expression, and no more."""
    roots = sympy.solveset(build(difference), build(variable), sympy.S.Reals)
    if not isinstance(roots, sympy.FiniteSet):
        return None
    # SymPy cancels x^2/x to x, which has a zero that the equation as written does not.
    conditions = sympy.And(*_conditions(difference))
    roots = [root for root in roots if conditions.subs(build(variable), root) != sympy.false]
    table = [[_vanishes(root - build(candidate)) for root in roots] for candidate in candidates]
    if any(None in row for row in table):
        return None
    return all(map(any, table)) and all(map(any, zip(*table, strict=True)))


def is_defined(tree: Node, assumptions: dict[str, bool]) -> bool:
    """Whether the expression is proved to have a real value wherever the assumptions hold."""
    return all(condition == sympy.true for condition in _conditions(tree, **assumptions))


def _conditions(tree: Node, **assumptions: bool) -> Iterator[Any]:
    """What must hold for each part of the expression to have a real value."""
    for node in tree.walk():
        if node.op in _DOMAINS:
            yield _DOMAINS[node.op](*(build(arg, **assumptions) for arg in node.args))


def _vanishes(difference: Any) -> bool | None:
    if difference.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.Integral):
        return None
    if difference.is_Rational:
        return bool(difference == 0)
    symbols = sorted(difference.free_symbols, key=str)
    for shift in range(len(_PROBES)):
        point = {symbol: _PROBES[(shift + i) % len(_PROBES)] + i // len(_PROBES) for i, symbol in enumerate(symbols)}
        if _is_nonzero(difference.subs(point)) and not any(symbol.name == "base" for symbol in symbols):
            return False
    return True if sympy.expand(difference) == 0 or sympy.simplify(difference) == 0 else None


def _is_nonzero(value: Any) -> bool:
    try:
        estimate = value.evalf(15, strict=True)
    except ArithmeticError:  # no digit could be fixed, as happens at a true zero
        return False
    return bool(estimate.is_finite and estimate.is_zero is False)
