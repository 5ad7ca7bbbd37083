"""What a name stands for, and where else in the repository it is used."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from evolution.repo.python.modules import Module, Place
from evolution.repo.tree import Tree, Unreadable

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SCOPES = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, *_COMPREHENSIONS)
_MAX_IMPORTS = 10
_FROM = re.compile(rb"from ([\w.]+) +import")
_IMPORT = re.compile(rb"import *(\([^)]*\)|(?:\\\r?\n|[^\n#])*)")


class Variable(NamedTuple):
    module: Module
    scope: ast.AST
    name: str

    @property
    def bindings(self) -> list[ast.AST]:
        return [
            node for node in _bindings(self.module, self.name) if _owner(self.module, node, self.name) is self.scope
        ]

    @property
    def values(self) -> list[Place]:
        """What plain assignments give it."""
        statements = ((node, self.module.parents[node]) for node in self.bindings)
        return [
            Place(self.module, statement.value)
            for node, statement in statements
            if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value
        ]


class Names:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._modules: dict[str, Module] = {}
        self._uses: dict[Variable, list[Place]] = {}

    def module(self, path: str) -> Module:
        if path not in self._modules:
            self._modules[path] = Module(path, self.tree.read(path))
        return self._modules[path]

    def variable(self, place: Place) -> Variable | None:
        """The variable behind `NAME` or `module.NAME`, followed through imports."""
        module, node = place
        if isinstance(node, ast.Attribute):
            owner = self._module_named(place.at(node.value))
            return self._origin(Variable(owner, owner.tree, node.attr)) if owner else None
        return self._origin(_lookup(module, node)) if isinstance(node, ast.Name) else None

    def assigned(self, place: Place) -> list[Variable]:
        """The variables that an expression is the value of."""
        match place.module.parents.get(place.node):
            case ast.Assign(targets, value) if value is place.node:
                pass
            case ast.AnnAssign(target, value=value) | ast.AugAssign(target, value=value) if value is place.node:
                targets = [target]
            case _:
                return []
        return [_lookup(place.module, target) for target in targets if isinstance(target, ast.Name)]

    def uses(self, variable: Variable) -> list[Place]:
        """Every mention but its own bindings and imports."""
        if variable not in self._uses:
            is_global = variable.scope is variable.module.tree
            modules = self._mentioning(variable) if is_global else [variable.module]
            own = variable.bindings
            places = (place for module in modules for place in _references(module, variable.name))
            self._uses[variable] = [p for p in places if p.node not in own and self._may_mean(p, variable)]
        return self._uses[variable]

    def _may_mean(self, place: Place, variable: Variable) -> bool:
        if isinstance(variable.scope, ast.ClassDef) and isinstance(place.node, ast.Attribute):
            return True
        return self.variable(place) == variable

    @cached_property
    def _sources(self) -> dict[str, bytes]:
        sources = {}
        for path in self.tree.paths:
            if path.endswith(".py"):
                with suppress(Unreadable):
                    sources[path] = self.tree.read(path)
        return sources

    @cached_property
    def _imports(self) -> dict[str, set[bytes]]:
        """The words in each file's imports, found without parsing it."""
        return {
            path: set(re.findall(rb"[\w\x80-\xff]+|\*", b" ".join(_FROM.findall(data) + _IMPORT.findall(data))))
            for path, data in self._sources.items()
        }

    @cached_property
    def _importable(self) -> dict[tuple[str, ...], list[str]]:
        """Files by each dotted name that could mean them, since the folders on `sys.path` are not known."""
        paths = defaultdict(list)
        for path in self._sources:
            parts = tuple(path.removesuffix(".py").removesuffix("/__init__").split("/"))
            for start in range(len(parts) + 1):
                paths[("", self.tree.root.name, *parts)[start + 1 :]].append(path)
            paths["", *parts].append(path)
        return paths

    def _mentioning(self, variable: Variable) -> Iterator[Module]:
        """Its own module, and those that could import it from there or from one another."""
        yield variable.module
        providers, seen = [variable.module.path], {variable.module.path}
        for provider in providers:
            for path in self._importers(PurePosixPath(provider)):
                if path not in seen and (variable.name.encode() in self._sources[path] or b"*" in self._imports[path]):
                    seen.add(path)
                    with suppress(Unreadable):
                        yield (module := self.module(path))
                        if self._origin(Variable(module, module.tree, variable.name)) == variable:
                            providers.append(path)

    def _importers(self, file: PurePosixPath) -> list[str]:
        """The files that may import this one, going by the words in their imports."""
        is_package = file.stem == "__init__"
        word = ((self.tree.root / file).parent.name if is_package else file.stem).encode()
        inside = "" if not file.parent.name else f"{file.parent}/"
        return [
            path for path, words in self._imports.items() if word in words or (is_package and path.startswith(inside))
        ]

    def _origin(self, variable: Variable, hops: int = _MAX_IMPORTS) -> Variable | None:
        module, bindings = variable.module, variable.bindings
        if not bindings:
            imports = [(node, variable.name) for node in module.tree.body if _imports_all(node)]
        elif isinstance(bindings[0], ast.alias):
            imports = [(module.parents[node], node.name) for node in bindings if isinstance(node, ast.alias)]  # type: ignore[misc]
        else:
            return variable
        for statement, name in imports if hops else ():
            if isinstance(statement, ast.ImportFrom):
                other = self._imported(module, statement.module or "", statement.level)
                if other and (origin := self._origin(Variable(other, other.tree, name), hops - 1)):
                    return origin
        return None

    def _module_named(self, place: Place) -> Module | None:
        module, node = place
        rest = ""
        while isinstance(node, ast.Attribute):
            rest, node = f".{node.attr}{rest}", node.value
        for alias in _lookup(module, node).bindings if isinstance(node, ast.Name) else ():
            match alias, module.parents[alias]:
                case ast.alias(name, other), ast.Import():
                    return self._imported(module, (name if other else name.partition(".")[0]) + rest, 0)
                case ast.alias(name), ast.ImportFrom(package, level=level):
                    return self._imported(module, f"{package or ''}.{name}{rest}", level)
        return None

    def _imported(self, importer: Module, dotted: str, level: int) -> Module | None:
        parts = tuple(filter(None, dotted.split(".")))
        folders = [folder.parts for folder in PurePosixPath(importer.path).parents]
        beside = [("", *folder, *parts) for folder in (folders[level - 1 : level] if level else reversed(folders))]
        for key in beside if level else [*beside, parts]:
            paths = [path for path in self._importable.get(key, ()) if level or path != importer.path]
            if len(paths) == 1:
                with suppress(Unreadable):
                    return self.module(paths[0])
        return None


def _references(module: Module, name: str) -> Iterator[Place]:
    nodes = module.mentions(name)
    others = {node.asname for node in nodes if isinstance(node, ast.alias) and node.asname and node.asname != name}
    for node in (*nodes, *(node for other in sorted(others) for node in module.mentions(other))):
        if isinstance(node, ast.Name | ast.Attribute) and not _only_annotated(module, node):
            yield Place(module, node)


def _lookup(module: Module, node: ast.Name) -> Variable:
    owners = {_owner(module, binding, node.id) for binding in _bindings(module, node.id)}
    scopes = _scopes(module, node, node.id)
    # A function does not see the names of the class around it.
    visible = (scope for depth, scope in enumerate(scopes) if not (depth and isinstance(scope, ast.ClassDef)))
    return Variable(module, next((scope for scope in visible if scope in owners), module.tree), node.id)


def _bindings(module: Module, name: str) -> Iterator[ast.AST]:
    for node in module.mentions(name):
        match node:
            case ast.Name(ctx=ast.Store() | ast.Del()) if not _only_annotated(module, node):
                yield node
            case ast.alias(imported, other) if (other or imported.partition(".")[0]) == name:
                yield node
            case ast.arg() | ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield node


def _owner(module: Module, binding: ast.AST, name: str) -> ast.AST:
    return _scopes(module, binding, name)[0]


def _scopes(module: Module, node: ast.AST, name: str) -> list[ast.AST]:
    """The scopes around a mention, innermost first, without those that declare the name to be an outer one."""
    declarations = (node for node in module.mentions(name) if isinstance(node, ast.Global | ast.Nonlocal))
    passing = {next(a for a in module.ancestors(d) if isinstance(a, _SCOPES)) for d in declarations}
    return [a for a in module.ancestors(node) if isinstance(a, _SCOPES) and a not in passing] or [module.tree]


def _only_annotated(module: Module, node: ast.AST) -> bool:
    return isinstance(statement := module.parents[node], ast.AnnAssign) and statement.value is None


def _imports_all(node: ast.AST) -> bool:
    return isinstance(node, ast.ImportFrom) and node.names[0].name == "*"
