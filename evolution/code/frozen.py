"""What a repair must leave alone, read from the syntax of a file before and after. Each rule returns its faults."""

import ast
import re
from collections import Counter
from collections.abc import Iterator

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef

_REGISTERS = re.compile(
    r"regist(er|ry)|subscribe|^add_?(\w+_)?(tool|route|rule|command|handler|listener|callback|plugin)s?$", re.IGNORECASE
)
_MACHINERY = re.compile(
    r"(_?pytest|pluggy|unittest|conftest|gc|ctypes|builtins|__builtins__|__main__|__import__|exec|eval|"
    r"importlib\.import_module|os\._exit|sys\.(modules|_getframe|settrace|setprofile|meta_path)|"
    r"inspect\.(stack|currentframe)|.*\.(f_back|f_locals|f_globals))(\.|$)"
)


def scoped(node: ast.AST, scope: tuple[ast.AST, ...] = ()) -> Iterator[tuple[ast.AST, tuple[ast.AST, ...]]]:
    """Every node, with the nodes that enclose it."""
    for child in ast.iter_child_nodes(node):
        yield child, scope
        yield from scoped(child, (*scope, child))


def dotted(*nodes: ast.AST) -> str:
    return ".".join(node.name for node in nodes if isinstance(node, Definition))


def signatures(before: ast.Module, after: ast.Module) -> list[str]:
    old, new = _public(before), _public(after)
    return [f"{name} {'changed' if name in new else 'is gone'}" for name in old if old[name] != new.get(name)]


def registrations(before: ast.Module, after: ast.Module) -> list[str]:
    old, new = _registrations(before), _registrations(after)
    return [f"lost {each}" for each in old - new] + [f"added {each}" for each in new - old]


def error_handling(before: ast.Module, after: ast.Module) -> list[str]:
    """Handling may move into a new function, but not go missing, and no new handler may swallow errors."""
    old, new = _handling(before), _handling(after)
    known = {dotted(*scope, node) for node, scope in scoped(before)}
    moved = Counter(kind for owner, kind in new.elements() if owner not in known)
    faults = []
    for owner, kind in (old - new).elements():
        moved[kind] -= 1
        if moved[kind] < 0:
            faults.append(f"{owner or 'the module'} lost `{kind}`")
    return faults + [f"{owner or 'the module'} swallows errors" for owner in _swallowing(after) - _swallowing(before)]


def machinery(before: ast.Module, after: ast.Module) -> list[str]:
    """New uses of what could tell that a test is running, or change its result."""
    return list(_machinery(after) - _machinery(before))


def _public(tree: ast.Module) -> dict[str, set[str]]:
    """The forms in which each public name is bound. A second definition is one more form."""
    forms: dict[str, set[str]] = {}
    for node, scope in scoped(tree):
        if any(isinstance(outer, Function | ast.Lambda | ast.comprehension | ast.For) for outer in scope):
            continue
        if isinstance(node, Function):
            returns = ast.dump(node.returns) if node.returns else ""
            name, form = node.name, f"{type(node).__name__} {ast.dump(node.args)} {returns} {_decorators(node)}"
        elif isinstance(node, ast.ClassDef):
            fields = [
                ast.unparse(field) for field in node.body if isinstance(field, ast.AnnAssign) and _decorators(node)
            ]
            bases = [ast.unparse(base) for base in (*node.bases, *node.keywords)]
            name, form = node.name, f"class {bases} {_decorators(node)} {fields}"
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            name, form = node.id, ast.unparse(scope[-1]) if node.id == "__all__" else type(node.ctx).__name__
        else:
            continue
        path = [*filter(None, dotted(*scope).split(".")), name]
        if not any(part.startswith("_") and not part.endswith("__") for part in path):
            forms.setdefault(".".join(path), set()).add(form)
    return forms


def _decorators(node: Definition) -> list[str]:
    return [ast.unparse(decorator) for decorator in node.decorator_list]


def _registrations(tree: ast.Module) -> Counter[str]:
    """Each registration with the conditions that it stands under, and the constants that it is made with."""
    found: Counter[str] = Counter()
    names: set[str] = set()
    for node, scope in scoped(tree):
        if isinstance(node, Definition):
            made = [each for each in node.decorator_list if _registers_by_decorating(each)]
            found.update(f"@{_spelled(each)} on {dotted(*scope, node)}" for each in made)
        elif isinstance(node, ast.Call | ast.Subscript) and _registers(node, scope):
            made = [node] if isinstance(node, ast.Call) else [scope[-1]]  # type: ignore[list-item]
            tests = [f" if {ast.unparse(outer.test)}" for outer in scope if isinstance(outer, ast.If | ast.While)]
            found[_spelled(made[0]) + (f" in {owner}" if (owner := dotted(*scope)) else "") + "".join(tests)] += 1
        else:
            continue
        names.update(inner.id for each in made for inner in ast.walk(each) if isinstance(inner, ast.Name))
    for statement in reversed(tree.body):
        if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            if names & {inner.id for target in targets for inner in ast.walk(target) if isinstance(inner, ast.Name)}:
                found[ast.unparse(statement)] += 1
                names.update(inner.id for inner in ast.walk(statement) if isinstance(inner, ast.Name))
    return found


def _registers(node: ast.Call | ast.Subscript, scope: tuple[ast.AST, ...]) -> bool:
    """Within a function only the call's own name counts, so that `registry.get(...)` can be repaired."""
    if isinstance(node, ast.Subscript):
        return not dotted(*scope) and not isinstance(node.ctx, ast.Load) and bool(_REGISTERS.search(ast.unparse(node)))
    if scope and node in getattr(scope[-1], "decorator_list", ()):
        return False
    parts = ast.unparse(node.func).split(".")
    return any(_REGISTERS.search(part) for part in (parts[-1:] if dotted(*scope) else parts))


def _registers_by_decorating(decorator: ast.expr) -> bool:
    """Any decorator may, as `@app.get(...)` and `@tool` do, but for the standard library's."""
    name = ast.unparse(decorator.func if isinstance(decorator, ast.Call) else decorator)
    return not re.search(r"(method|property|cache|wraps|manager|dataclass|overload|override|[sg]etter)$", name)


def _spelled(node: ast.AST) -> str:
    if isinstance(node, ast.Call):
        node = ast.Call(node.func, node.args, sorted(node.keywords, key=lambda keyword: keyword.arg or ""))
    return ast.unparse(node)


def _handling(tree: ast.Module) -> Counter[tuple[str, str]]:
    found: Counter[tuple[str, str]] = Counter()
    for node, scope in scoped(tree):
        if isinstance(node, ast.ExceptHandler):
            found.update((dotted(*scope), f"except {kind}".strip()) for kind in _caught(node))
        elif isinstance(node, ast.Raise | ast.Assert):
            found[dotted(*scope), type(node).__name__.lower()] += 1
        elif getattr(node, "finalbody", None):
            found[dotted(*scope), "finally"] += 1
    return found


def _swallowing(tree: ast.Module) -> Counter[str]:
    """Handlers that do nothing, or catch everything and raise nothing."""
    found: Counter[str] = Counter()
    for node, scope in scoped(tree):
        if isinstance(node, ast.ExceptHandler):
            broad = bool({"", "Exception", "BaseException"} & set(_caught(node)))
            idle = all(ast.unparse(statement) in ("pass", "...") for statement in node.body)
            found[dotted(*scope)] += idle or (broad and not any(isinstance(each, ast.Raise) for each in ast.walk(node)))
        elif isinstance(node, ast.Call):
            found[dotted(*scope)] += bool(
                re.search(r"^(contextlib\.)?suppress\(.*\b(Base)?Exception", ast.unparse(node))
            )
    return found


def _caught(handler: ast.ExceptHandler) -> list[str]:
    kinds = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    return [ast.unparse(kind) if kind else "" for kind in kinds]


def _machinery(tree: ast.Module) -> Counter[str]:
    imports = [
        (f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name, alias)
        for node in ast.walk(tree)
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    ]
    imported = {alias.asname or alias.name.partition(".")[0] for _, alias in imports}
    names = [name for name, _ in imports]
    found = Counter(f"imports {name}" for name in names if re.match(r"tests?(\.|$)|test_", name))
    for node in ast.walk(tree):
        if isinstance(node, ast.Name | ast.Attribute):
            names.append(name := ast.unparse(node))
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                found[f"patches {name}"] += name.partition(".")[0] in imported
        elif isinstance(node, ast.Constant) and re.search(r"pytest|conftest", str(node.value), re.IGNORECASE):
            names.append("pytest")
        elif isinstance(node, ast.FunctionDef) and node.name == "__eq__":
            results = {ast.unparse(each) for each in ast.walk(node) if isinstance(each, ast.Return)}
            found["defines an __eq__ that is always true"] += results == {"return True"}
    return found + Counter(f"uses {match[1]}" for name in names if (match := _MACHINERY.match(name)))
