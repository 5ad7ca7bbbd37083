"""Giving a text new words, and proving that the file then reads as it should."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from evolution.errors import InputError, Refused
from evolution.repo.edit import Edit
from evolution.repo.finding import found_in, uncollected
from evolution.repo.found import Found
from evolution.repo.python.names import Names
from evolution.repo.templates import SURROGATE
from evolution.repo.text import MAIN_PART, Text
from evolution.repo.tree import Tree, Unreadable


@uncollected()
def rewrite(repo: Path, text: Text, parts: Mapping[str, str]) -> Edit:
    """The edit that sets these parts and leaves the others. Nothing is written."""
    what = f"{text.kind} {text.name}"
    if not text.editable:
        raise InputError(f"The {what} cannot be edited: {text.reason}.")
    if unknown := parts.keys() - text.parts.keys():
        raise InputError(f"The {what} has no part {min(unknown)}. Its parts are {', '.join(text.parts)}.")
    if any(SURROGATE.search(part) for part in parts.values()):
        raise Refused(f"The new text of the {what} holds a lone surrogate, which no file can store.")

    tree = Tree(repo)
    namesakes = _namesakes(tree, text)
    unchanged = [one for one in namesakes if one.text.parts == text.parts]
    if not unchanged:
        raise Refused(f"The {what} in {text.path} has changed or gone since it was read. Evolve it again.")
    old = min(unchanged, key=lambda one: abs(one.text.line - text.line))
    path = old.slots[MAIN_PART[text.kind]].path
    changed = [(old.slots[part], new) for part, new in parts.items() if new != text.parts[part]]
    source = tree.text(path)
    for start, end, code in sorted((slot.splice(slot.template.value_for(new)) for slot, new in changed), reverse=True):
        source = source[:start] + code + source[end:]
    edit = Edit(path, tree.read(path), source.encode())

    # A new text can look like a template where the old one did not, so it is read as the old one was.
    namesakes_after = _namesakes(Tree(repo, {path: edit.after}), text)
    wanted = [{**one.text.parts, **parts} if one is old else one.text.parts for one in namesakes]
    if len(namesakes_after) != len(namesakes) or list(map(_read_like, namesakes, namesakes_after)) != wanted:
        raise Refused(f"The new text of the {what} would not read back from {path} as it was written.")
    return edit


def _read_like(old: Found, new: Found) -> dict[str, str]:
    return {
        part: replace(new.slots[part].template, syntax=slot.template.syntax).text
        for part, slot in old.slots.items()
        if part in new.slots
    }


def _namesakes(tree: Tree, text: Text) -> list[Found]:
    try:
        everything = found_in(Names(tree), text.path, text.name)
    except Unreadable as error:
        raise Refused(f"The {text.kind} {text.name} cannot be read from {text.path}: {error}.") from error
    return [one for one in everything if one.text.kind == text.kind]
