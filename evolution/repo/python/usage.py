"""What the program does with a value after it is made: replaces it, or fills it in."""

import ast
import re
from collections.abc import Iterator

from evolution.repo.python.modules import Place
from evolution.repo.python.names import Names, Variable
from evolution.repo.templates import DOLLAR, FORMAT, PERCENT, TAGS, Syntax
from evolution.repo.text import Keys

_OVERRIDING = re.compile(r"overrid|dynamic")
_PASSING_ON = {"strip", "lstrip", "rstrip", "get", "dedent", "cleandoc", "join", "replace"}


def reassignment(names: Names, variable: Variable) -> str | None:
    """Why a variable need not hold its first value."""
    path = variable.module.path
    again = [f"{path}:{node.lineno}" for node in variable.bindings[1:]]  # type: ignore[attr-defined]
    again += [str(use) for use in names.uses(variable) if _is_target(use.node) and isinstance(use.node, ast.Attribute)]
    return f"`{variable.name}` is assigned again at {again[0]}" if again else None


def override(names: Names, place: Place, keys: Keys, seen: frozenset[Variable] = frozenset()) -> str | None:
    """Why the entry that `keys` lead to, in the dict or list at `place`, need not be what the source says."""
    if not keys:
        return None
    module, node = place
    parent = module.parents.get(node)
    if isinstance(parent, ast.keyword):
        parent = module.parents[parent]
    match parent:
        case ast.Subscript(value, index) if value is node and _may_be(index, keys[0]):
            if _is_target(parent):
                return f"it is replaced at run time, at {place}"
            return override(names, place.at(parent), keys[1:], seen)
        case ast.Attribute(attr="update") if isinstance(call := module.parents[parent], ast.Call):
            if keys[0] in _given(call):
                return f"it is replaced at run time, at {place}"
        case ast.Call(keywords=keywords):
            for keyword in keywords:
                if _OVERRIDING.search(keyword.arg or "") and not isinstance(keyword.value, ast.Constant):
                    return f"`{keyword.arg}` replaces it at run time, at {place.at(keyword.value)}"
        case ast.Dict(indexes, values) if node in values and isinstance(
            key := indexes[values.index(node)], ast.Constant
        ):
            return override(names, place.at(parent), (str(key.value), *keys), seen)
        case ast.List(items) | ast.Tuple(items):
            return override(names, place.at(parent), (items.index(node), *keys), seen)
        case ast.For(ast.Name() as item, items) if items is node and isinstance(keys[0], int):
            module.mentions(item.id)
            return _override_of(names, [names.variable(place.at(item))], keys[1:], seen)
    return _override_of(names, [*names.assigned(place)], keys, seen)


def syntax_of(names: Names, place: Place, seen: frozenset[Variable] = frozenset()) -> Syntax | None:
    """How a string, or a longer one that it goes into, is seen to be filled in."""
    module, node = place
    parent = module.parents.get(node)
    if isinstance(parent, ast.keyword) and parent.arg == "template":
        parent = module.parents[parent]
    match parent:
        case ast.Attribute(attr="format" | "format_map"):
            return FORMAT
        case ast.BinOp(left, ast.Mod()) if left is node:
            return PERCENT
        case ast.Attribute(attr="substitute" | "safe_substitute"):
            return DOLLAR
        case ast.Attribute(attr="render"):
            return TAGS
        case ast.Call(function) if called(function) in ("PromptTemplate", "from_template"):
            return FORMAT
        case ast.Call(function) if called(function) in (*_PASSING_ON, "Template", "from_string"):
            return syntax_of(names, place.at(parent), seen)
        case ast.Attribute(attr=method) if method in _PASSING_ON:
            return syntax_of(names, place.at(parent), seen)
        case (
            ast.BinOp()
            | ast.BoolOp()
            | ast.IfExp()
            | ast.JoinedStr()
            | ast.FormattedValue()
            | ast.Subscript()
            | ast.List()
        ):
            return syntax_of(names, place.at(parent), seen)
    variables = names.assigned(place)
    syntaxes = (syntax_of(names, use, seen | {*variables}) for use in _uses(names, [*variables], seen))
    return next(filter(None, syntaxes), None)


def called(function: ast.expr) -> str:
    """The last word of what is called: `dedent` for `textwrap.dedent`."""
    return function.attr if isinstance(function, ast.Attribute) else getattr(function, "id", "")


def _override_of(names: Names, variables: list[Variable | None], keys: Keys, seen: frozenset[Variable]) -> str | None:
    further = seen | set(filter(None, variables))
    return next(filter(None, (override(names, use, keys, further) for use in _uses(names, variables, seen))), None)


def _uses(names: Names, variables: list[Variable | None], seen: frozenset[Variable]) -> Iterator[Place]:
    return (use for variable in variables if variable and variable not in seen for use in names.uses(variable))


def _is_target(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)


def _may_be(index: ast.expr, key: str | int) -> bool:
    """A computed key is taken to add an entry, as plug-ins do, and not to replace one."""
    return index.value == key if isinstance(index, ast.Constant) else isinstance(key, int)


def _given(call: ast.Call) -> list[object]:
    keys = [key for argument in call.args if isinstance(argument, ast.Dict) for key in argument.keys]
    return [*(keyword.arg for keyword in call.keywords), *(key.value for key in keys if isinstance(key, ast.Constant))]
