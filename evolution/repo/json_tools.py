"""Tool schemas in JSON files."""

import json
import json.scanner
from collections.abc import Iterator
from typing import Any

from evolution.repo.found import BOM, Found, Locked, Slot, Splice, found
from evolution.repo.templates import SURROGATE, Template
from evolution.repo.text import SCHEMA_KEYS, parameters_of
from evolution.repo.tree import Tree, Unreadable


class _String(str):
    span: tuple[int, int]


def json_tools(tree: Tree, path: str) -> Iterator[Found]:
    # Most JSON files are something else, and many of those have comments.
    if b'"name"' not in (data := tree.read(path).replace(b"\0", b"")) or not any(
        f'"{key}"'.encode() in data for key in (*SCHEMA_KEYS, "function", "tools")
    ):
        return
    source = tree.text(path)

    def slot(string: _String) -> Slot:
        start, end = string.span
        escapes = source.isascii() and "\\u" in source
        return Slot(
            path, start, Template(str(string)), lambda new: Splice(start, end, json.dumps(new, ensure_ascii=escapes))
        )

    line, counted = 1, 0
    for tool in _schemas(_parsed(source), listed=False):
        line += source.count("\n", counted, tool["name"].span[0])
        counted = tool["name"].span[0]
        schema: dict[str, Any] = next((tool[key] for key in SCHEMA_KEYS if isinstance(tool.get(key), dict)), {})
        strings = {part: parameter.get("description") for part, _, parameter in parameters_of(schema)}
        others = {part: slot(string) for part, string in strings.items() if isinstance(string, _String)}
        description = tool.get("description")
        main = slot(description) if isinstance(description, _String) else Locked("it has no description")
        yield found("tool", str(tool["name"]), path, line, main, others, parameters=_plain(schema) or None)


def _schemas(value: Any, listed: bool) -> Iterator[dict[str, Any]]:
    """`listed` says that the value stands where tools do, so that it may lack parameters or a description."""
    if isinstance(value, list):
        for item in value:
            yield from _schemas(item, listed)
    elif isinstance(value, dict):
        schemas = [value[key] for key in SCHEMA_KEYS if isinstance(value.get(key), dict)]
        signs = ["description" in value, listed, bool(schemas), any("properties" in schema for schema in schemas)]
        if isinstance(value.get("name"), str) and sum(signs) > 1:
            yield value
        else:
            for key, item in value.items():
                yield from _schemas(item, key in ("function", "tools"))


def _plain(schema: dict[str, Any]) -> Any:
    return json.loads(SURROGATE.sub("\ufffd", json.dumps(schema, ensure_ascii=False)), parse_constant=lambda _: None)


def _parsed(source: str) -> Any:
    """JSON whose strings know where they stand."""

    def string(text: str, start: int, strict: bool) -> tuple[str, int]:
        value, end = json.decoder.scanstring(text, start, strict)  # type: ignore[attr-defined]
        placed = _String(value)
        placed.span = start - 1, end
        return placed, end

    decoder: Any = json.JSONDecoder()
    decoder.parse_string = string
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    try:
        return decoder.decode(source.replace(BOM, " ", source.startswith(BOM)))
    except ValueError as error:
        raise Unreadable(f"it is not JSON ({error})") from error
