"""Dicts and lists, as far as the source spells them out."""

import ast
import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from evolution.repo.python.modules import Place
from evolution.repo.python.names import Names
from evolution.repo.python.strings import MAX_NAMES, constant
from evolution.repo.python.usage import called, reassignment
from evolution.repo.text import Keys

UNKNOWN: Any = object()
_MAX_DEPTH = 30


class Entry(NamedTuple):
    place: Place
    shared: bool = False
    """Whether it was reached through a name that something else uses too."""


def followed(names: Names, entry: Entry) -> Entry:
    """The value behind a name."""
    for _ in range(_MAX_DEPTH):
        variable = names.variable(entry.place)
        if not variable or not variable.values or reassignment(names, variable):
            break
        entry = Entry(variable.values[0], entry.shared or names.uses(variable) != [entry.place])
    return entry


def entries(names: Names, entry: Entry, depth: int = 0) -> dict[str, Entry]:
    """The items of a dict, or the keywords of a call, under those keys that are known."""
    place, shared = entry
    pairs: list[tuple[str | ast.expr | None, ast.expr]] = []
    if isinstance(place.node, ast.Dict):
        pairs += zip(place.node.keys, place.node.values, strict=True)
    elif isinstance(place.node, ast.Call):
        pairs += [(keyword.arg, keyword.value) for keyword in place.node.keywords]
    items: dict[str, Entry] = {}
    for key, value in pairs:
        item = Entry(place.at(value), shared)
        if key is None and depth < 3 and is_dict((spread := followed(names, item)).place.node):
            items |= entries(names, spread, depth + 1)
        elif name := constant(names, place.at(key)) if isinstance(key, ast.expr) else key:
            items[name] = item
    return items


def is_dict(node: ast.expr) -> bool:
    return isinstance(node, ast.Dict) or (isinstance(node, ast.Call) and called(node.func) == "dict")


@dataclass
class Literal:
    """Turns an expression into JSON. An entry that is computed is left out, and so is a list that holds one."""

    names: Names
    places: dict[Keys, Entry] = field(default_factory=dict)

    def value(self, entry: Entry, keys: Keys = ()) -> Any:
        self.places[keys] = entry
        if len(keys) > _MAX_DEPTH or len(self.places) > 20 * MAX_NAMES:
            return UNKNOWN
        place, shared = target = followed(self.names, entry)
        match place.node:
            case ast.List(nodes) | ast.Tuple(nodes):
                items = [self.value(Entry(place.at(node), shared), (*keys, at)) for at, node in enumerate(nodes)]
                return UNKNOWN if UNKNOWN in items else items
            case ast.Constant(None | int() | float() as value):
                return UNKNOWN if isinstance(value, float) and not math.isfinite(value) else value
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)) if math.isfinite(value):
                return -value
            case node if is_dict(node):
                values = {key: self.value(item, (*keys, key)) for key, item in entries(self.names, target).items()}
                # A parameter whose schema is computed is still a parameter.
                blank = keys[-1:] == ("properties",)
                return {key: {} if v is UNKNOWN else v for key, v in values.items() if blank or v is not UNKNOWN}
        return UNKNOWN if (text := constant(self.names, place)) is None else text
