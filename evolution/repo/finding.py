"""Finding a repository's texts."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, get_args

from evolution.repo.documents import document, kind_of
from evolution.repo.found import Found
from evolution.repo.json_tools import json_tools
from evolution.repo.python.names import Names
from evolution.repo.python.sections import may_hold_sections, sections
from evolution.repo.python.tools import may_hold_tools, tools
from evolution.repo.text import Kind, Text
from evolution.repo.tree import Tree, Unreadable

# Parsing is most of the time, so a larger Python file is parsed only if it has a word that a target needs.
_ALWAYS_PARSED = 10_000


class Survey(NamedTuple):
    texts: list[Text]
    skipped: dict[str, str]
    """The files and folders that could not be searched, and why."""


def find(repo: Path) -> list[Text]:
    return survey(repo).texts


@contextmanager
def uncollected() -> Iterator[None]:
    """Syntax trees are millions of objects that all stay alive. Looking for garbage among them triples the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@uncollected()
def survey(repo: Path) -> Survey:
    tree = Tree(repo)
    names = Names(tree)
    everything: list[Found] = []
    for path in tree.paths:
        try:
            everything += found_in(names, path)
        except Unreadable as error:
            tree.skipped[path] = str(error)
    # A constant that is a tool's own description is not a section as well.
    taken = {(slot.path, slot.start) for one in everything if one.text.kind == "tool" for slot in one.slots.values()}
    texts = [
        one.text
        for one in everything
        if one.text.kind != "section" or not any((slot.path, slot.start) in taken for slot in one.slots.values())
    ]
    texts.sort(key=lambda text: (get_args(Kind).index(text.kind), text.path, text.line))
    return Survey(texts, dict(sorted(tree.skipped.items())))


def found_in(names: Names, path: str, sought: str | None = None) -> list[Found]:
    """A file's texts, or only those with the name that is sought."""
    try:
        return [one for one in _search(names, path, sought) if sought in (None, one.text.name)]
    except RecursionError as error:
        raise Unreadable("it is nested too deeply") from error
    except (ValueError, OverflowError) as error:
        raise Unreadable(f"Python cannot spell out an expression in it ({error})") from error


def _search(names: Names, path: str, sought: str | None) -> Iterator[Found]:
    if kind := kind_of(path):
        yield document(names.tree, path, kind)
    elif path.lower().endswith(".json"):
        yield from json_tools(names.tree, path)
    elif path.endswith(".py"):
        data = names.tree.read(path)
        if sought or len(data) < _ALWAYS_PARSED or may_hold_tools(data) or may_hold_sections(path, data):
            yield from tools(names, names.module(path), sought)
            yield from sections(names, names.module(path), sought)
