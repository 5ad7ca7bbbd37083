"""One parsed file. Its tree is entered only where a word stands, which keeps a search of a large one short."""

import ast
import io
import re
import threading
import tokenize
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from evolution.repo.found import BOM
from evolution.repo.tree import Unreadable

# Python 3.11 counts the depth of `ast.parse` across threads, and warning filters are global too.
_PARSING = threading.Lock()


class Module:
    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        try:
            with _PARSING, warnings.catch_warnings(action="ignore"):
                self.tree = ast.parse(data)
            encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
            self.encoding = encoding.removesuffix("-sig")
            self.source = data.decode(self.encoding)
        except SyntaxError as error:
            raise Unreadable(f"this version of Python cannot parse line {error.lineno or 1} ({error.msg})") from error
        except (ValueError, MemoryError, RecursionError) as error:
            raise Unreadable(f"Python cannot parse it ({error})") from error
        self.parents: dict[ast.AST, ast.AST] = {}
        self._mentions: dict[str, list[ast.AST]] = {}

    @cached_property
    def line_starts(self) -> list[int]:
        top = len(BOM) if self.source.startswith(BOM) else 0
        return [top, *map(re.Match.end, re.finditer(r"\r\n?|\n", self.source)), len(self.source)]

    def span(self, node: ast.expr) -> tuple[int, int]:
        return self._offset(node.lineno, node.col_offset), self._offset(node.end_lineno or 0, node.end_col_offset or 0)

    def around(self, word: str) -> Iterator[ast.AST]:
        """The nodes that reach a line on which the word stands. Their parents are known from then on."""
        lines = [
            bisect_right(self.line_starts, hit.start()) for hit in re.finditer(rf"{re.escape(word)}(?!\w)", self.source)
        ]
        pending: list[tuple[ast.AST, bool]] = [(self.tree, False)] if lines else []
        while pending:
            node, whole = pending.pop()
            yield node
            # Before Python 3.12, the positions inside an f-string are not reliable.
            whole = whole or isinstance(node, ast.JoinedStr)
            children = [child for child in ast.iter_child_nodes(node) if whole or _reaches(child, lines)]
            self.parents.update(dict.fromkeys(children, node))
            pending += [(child, whole) for child in reversed(children)]

    def mentions(self, name: str) -> list[ast.AST]:
        """The nodes that read, bind, import or declare a name."""
        if name not in self._mentions:
            self._mentions[name] = [node for node in self.around(name) if name in _names(node)]
        return self._mentions[name]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def _offset(self, line: int, column: int) -> int:
        start, end = self.line_starts[line - 1 : line + 1]
        return start + len(self.source[start:end].encode()[:column].decode())


class Place(NamedTuple):
    module: Module
    node: ast.expr

    def at(self, node: ast.expr) -> "Place":
        return Place(self.module, node)

    def __str__(self) -> str:
        return f"{self.module.path}:{self.node.lineno}"


def excerpt(node: ast.AST) -> str:
    code = ast.unparse(node)
    return code if len(code) <= 50 else f"{code[:47]}..."


def _reaches(node: ast.AST, lines: list[int]) -> bool:
    if (last := getattr(node, "end_lineno", None)) is None:
        return True
    first = (getattr(node, "decorator_list", None) or [node])[0].lineno
    at = bisect_left(lines, first)
    return at < len(lines) and lines[at] <= last


def _names(node: ast.AST) -> list[str | None]:
    match node:
        case ast.Name(name) | ast.Attribute(attr=name) | ast.arg(name):
            return [name]
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return [name]
        case ast.alias(name, other):
            return [name, name.partition(".")[0], other]
        case ast.Global(names) | ast.Nonlocal(names):
            return list(names)
    return []
