"""Tool schemas in Python: dicts and calls with a name, a description and parameters."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from evolution.repo.found import Found, Locked, Slot, found
from evolution.repo.python.modules import Module, Place, excerpt
from evolution.repo.python.names import Names
from evolution.repo.python.strings import constant, slot_at
from evolution.repo.python.usage import called, override
from evolution.repo.python.values import Entry, Literal, entries, is_dict
from evolution.repo.text import SCHEMA_KEYS, Keys, parameters_of

_HOME = re.compile(r"(schemas?|tools?|functions?|register\w*|tool_\w+)$", re.IGNORECASE)
_MAKER = re.compile(r"[Tt]ool$|^from_function$")
_SIGNS = [
    *(rf"""{key}(?:["']\s*:|=)""" for key in SCHEMA_KEYS),
    *(rf"{word}S?\b[^\n]*= [\[{{]" for word in ("SCHEMA", "TOOL")),
    r"ool\(\s*(?:name|description)=",
    r"from_function\(",
]


def may_hold_tools(data: bytes) -> bool:
    described = re.search(rb"""description(?:["']\s*:| ?=)""", data)
    return bool(described) and any(re.search(sign.encode(), data) for sign in _SIGNS)


def tools(names: Names, module: Module, sought: str | None) -> Iterator[Found]:
    for node in list(module.around("description")):
        if isinstance(node, ast.Dict | ast.Call) and (tool := _tool(names, Place(module, node), sought)):
            yield tool


def _tool(names: Names, place: Place, sought: str | None) -> Found | None:
    keys = _written_keys(place.node)
    if "description" not in keys or not (keys & {*SCHEMA_KEYS} or _is_tool_without_schema(place, keys)):
        return None
    items = entries(names, Entry(place))
    key = next((key for key in SCHEMA_KEYS if key in items), None)
    naming = items["name"].place if "name" in items else _name_beside(names, place) if key else None
    name = constant(names, naming) if naming else None
    if not naming or sought not in (None, name):
        return None
    literal = Literal(names)
    schema = literal.value(items[key]) if key else None
    schema = schema if isinstance(schema, dict) else None
    main = _part(names, place, items["description"], ("description",))
    if name is None:
        if not schema:
            return None  # It passes on a tool that is defined elsewhere.
        name, main = excerpt(naming.node), Locked("its name is computed", main.text)
    others = _parameters(names, place, key, schema, literal) if key and schema else {}
    return found("tool", name, place.module.path, place.node.lineno, main, others, parameters=schema)


def _is_tool_without_schema(place: Place, keys: set[object]) -> bool:
    if is_dict(place.node):
        return keys <= {"name", "description", "type", "strict"} and bool(_HOME.search(_home(place)))
    # With `schema=`, the model is shown that schema's description and not the call's.
    return isinstance(place.node, ast.Call) and bool(_MAKER.search(called(place.node.func))) and "schema" not in keys


def _parameters(names: Names, tool: Place, key: str, schema: dict[str, Any], literal: Literal) -> dict[str, Slot]:
    """Those that can be edited. The schema gets what is known of the others."""
    slots = {}
    for part, keys, parameter in parameters_of(schema):
        if entry := literal.places.get((*keys, "description")):
            slot = _part(names, tool, entry, (key, *keys, "description"))
            parameter["description"] = slot.text
            if isinstance(slot, Slot):
                slots[part] = slot
    return slots


def _part(names: Names, tool: Place, entry: Entry, keys: Keys) -> Slot | Locked:
    slot = slot_at(names, entry.place)
    reason = override(names, tool, keys) or (entry.shared and "it stands in a dict that is used elsewhere too")
    return Locked(reason, slot.text) if reason else slot


def _written_keys(node: ast.expr) -> set[object]:
    if isinstance(node, ast.Call):
        return {keyword.arg for keyword in node.keywords}
    return {key.value for key in getattr(node, "keys", ()) if isinstance(key, ast.Constant)}


def _holder(place: Place) -> ast.AST | None:
    ancestors = place.module.ancestors(place.node)
    return next((node for node in ancestors if not isinstance(node, ast.List | ast.Tuple | ast.keyword)), None)


def _home(place: Place) -> str:
    """The name of the variable, key or call that holds a dict."""
    match _holder(place):
        case ast.Assign([target]) | ast.AnnAssign(target) | ast.Call(target):
            return called(target)
        case ast.Dict(keys, values):
            for key, value in zip(keys, values, strict=True):
                if isinstance(key, ast.Constant) and place.node in (value, *getattr(value, "elts", ())):
                    return str(key.value)
    return ""


def _name_beside(names: Names, place: Place) -> Place | None:
    """The name of a schema that has none of its own: its key in a dict, or the name under which it is registered."""
    holders = [place, *(use for variable in names.assigned(place) for use in names.uses(variable))]
    for holder in holders:
        match _holder(holder):
            case ast.Dict(keys, values) as table if holder.node in values and _HOME.search(_home(holder.at(table))):
                key = keys[values.index(holder.node)]
                return holder.at(key) if key else None
            case ast.Call(function, arguments, keywords) if _HOME.search(called(function)):
                named = [*(keyword.value for keyword in keywords if keyword.arg == "name"), *arguments]
                if named and named[0] is not holder.node:
                    return holder.at(named[0])
    return None
