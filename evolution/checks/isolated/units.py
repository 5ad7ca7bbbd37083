"""Questions for Pint. Loaded only in the worker; units are looked up one name at a time, never parsed."""

from typing import Any

import pint

from evolution.checks.arithmetic import OPERATORS, evaluate
from evolution.checks.tree import Node

_REGISTRY = pint.UnitRegistry(autoconvert_offset_to_baseunit=True)
_TEMPERATURES = {"C": "degC", "Celsius": "degC", "F": "degF", "Fahrenheit": "degF"}
_POWERS = {"square": 2, "sq": 2, "cubic": 3}


def convert(source: Node, target: Node) -> dict[str, Any]:
    """The source's value in the target's units, if their dimensions agree, and the names of both units."""
    try:
        left, right = _quantity(source), _quantity(target)
    except pint.DimensionalityError as error:
        return {"value": None, "units": [str(error.units1), str(error.units2)]}
    value = float(left.to(right.units).magnitude) if left.is_compatible_with(right) else None
    return {"value": value, "target": float(right.magnitude), "units": [str(left.units), str(right.units)]}


def _quantity(tree: Node) -> Any:
    if not tree.has("label"):
        return _REGISTRY.Quantity(float(evaluate(tree)))  # type: ignore[arg-type]
    if tree.op == "label":
        return _REGISTRY.Quantity(_quantity(tree.args[0]).m_as(""), _unit(tree.text))
    args = [_quantity(arg) for arg in tree.args]
    if tree.op == "neg":  # so that -5 degrees Celsius is not taken through kelvins
        return _REGISTRY.Quantity(-args[0].magnitude, args[0].units)
    return args[0] ** 0.5 if tree.op == "sqrt" else OPERATORS[tree.op](*args)


def _unit(label: str) -> Any:
    """The unit of a label such as "kg m / s^2". All that follows a solidus is in the denominator."""
    unit, sign, power = _REGISTRY.Unit(""), 1, 1
    for scale, name in _TEMPERATURES.items():
        label = f"{label} ".replace(f"degrees {scale} ", f"{name} ")
    for part in label.split():
        name, _, exponent = part.partition("^")
        if name in ("/", "per"):
            sign = -1
        elif name in _POWERS:
            power = _POWERS[name]
        elif name != "*":
            unit *= _REGISTRY.Unit(_REGISTRY.UnitsContainer({_REGISTRY.get_name(name): 1})) ** (
                sign * power * float(exponent or 1)
            )
            power = 1
    return unit
