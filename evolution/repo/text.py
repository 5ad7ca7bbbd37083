"""A text of another repository, as runs and reports know it."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from difflib import get_close_matches
from pathlib import PurePosixPath
from typing import Any, Literal

from evolution.errors import InputError
from evolution.records import Record

Kind = Literal["skill", "tool", "section"]
Keys = tuple[str | int, ...]

MAIN_PART: dict[Kind, str] = {"skill": "body", "tool": "description", "section": "text"}
SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema", "parameters_json_schema")


class Text(Record):
    kind: Kind
    name: str
    path: str
    """The file that declares it: relative, with forward slashes."""
    line: int
    parts: dict[str, str]
    """The strings that can be edited: the main part and, for a tool, `parameters.NAME`. Empty if there is a reason."""
    text: str
    """The main part, or as much of it as is known."""
    reason: str | None = None
    """Why it cannot be edited."""
    parameters: dict[str, Any] | None = None
    """A tool's JSON schema, as far as it is literal."""
    summary: str = ""
    """The description in a skill's front matter."""
    placeholders: tuple[str, ...] = ()
    """What is filled in at run time, as it stands in the parts. A new text must keep each of its own."""

    @property
    def editable(self) -> bool:
        return self.reason is None

    def answers_to(self, name: str) -> bool:
        return name in (*_names(self), *_nicknames(self))


def named(texts: Sequence[Text], kind: Kind, name: str) -> Text:
    """The editable text called NAME or, where names repeat, PATH:NAME or PATH:LINE:NAME."""
    peers = [text for text in texts if text.kind == kind]
    matches = [text for text in peers if name in _names(text)] or [text for text in peers if name in _nicknames(text)]
    if not matches:
        raise InputError(f"There is no {kind} named {name}. {_advice(texts, kind, name)}")
    if len(matches) > 1:
        one_a_file = len({text.path for text in matches}) == len(matches)
        choices = ", ".join(_names(text)[1 if one_a_file else 2] for text in matches)
        raise InputError(f"{len(matches)} {kind}s are named {name}. Give one of: {choices}.")
    [text] = matches
    if not text.editable:
        raise InputError(f"The {kind} {text.name} ({text.path}, line {text.line}) cannot be edited: {text.reason}.")
    return text


def with_parameters(text: Text, parts: Mapping[str, str]) -> dict[str, Any]:
    """A tool's schema, with the descriptions of its parameters taken from `parts`."""
    schema = deepcopy(text.parameters or {"type": "object", "properties": {}})
    for part, _, parameter in parameters_of(schema):
        if part in parts:
            parameter["description"] = parts[part]
    return schema


def parameters_of(
    schema: dict[str, Any], part: str = "parameters", keys: Keys = ()
) -> Iterator[tuple[str, Keys, dict[str, Any]]]:
    """Each parameter's part name, the keys that lead to it, and its schema. A nested one is `parameters.rows[].id`."""
    properties = schema.get("properties")
    inner: list[tuple[str, Keys, Any]] = [
        (f"{part}[{name!r}]" if "." in name else f"{part}.{name}", ("properties", name), parameter)
        for name, parameter in (properties.items() if isinstance(properties, dict) else ())
    ]
    for name, step, parameter in [*inner, (f"{part}[]", ("items",), schema.get("items"))]:
        if isinstance(parameter, dict):
            yield name, keys + step, parameter
            yield from parameters_of(parameter, name, keys + step)


def _names(text: Text) -> tuple[str, str, str]:
    if text.name == text.path:
        return text.name, text.name, text.name
    return text.name, f"{text.path}:{text.name}", f"{text.path}:{text.line}:{text.name}"


def _nicknames(text: Text) -> tuple[str, ...]:
    path = PurePosixPath(text.path)
    if text.kind == "skill":
        return text.path, str(path.parent), path.parent.name
    return (path.name, path.stem) if text.name == text.path else ()


def _advice(texts: Sequence[Text], kind: Kind, name: str) -> str:
    if other := next((text.kind for text in texts if text.name == name), None):
        return f"It is a {other}: use `evolve {other}`."
    names = {text.name.casefold(): text.name for text in texts if text.kind == kind}
    near = [*get_close_matches(name.casefold(), names), *(known for known in names if name.casefold() in known)]
    guess = f"Did you mean {' or '.join(names[known] for known in list(dict.fromkeys(near))[:3])}? " if near else ""
    return f"{guess}`evolve targets` lists them all."
