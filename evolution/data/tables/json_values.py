"""JSON and JSON Lines, read alike: as one value after another."""

import json
import re
import reprlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evolution.data.tables.columns import Columns
from evolution.data.tables.files import MAX_DEPTH, Place, read_text
from evolution.data.tables.row import Row

_VALUE_START = re.compile(r"\S")
_TOO_DEEP = f"values are nested more than {MAX_DEPTH} deep. Flatten them."


def json_rows(path: Path, columns: Columns) -> Iterator[Row]:
    """The objects of the file: one a line, in a list, or in a list under some key."""
    layouts: dict[tuple[str, ...], dict[str, int]] = {}
    for start, value in json_values(path):
        for place, item in _items(start, value, columns):
            if not isinstance(item, dict):
                raise place.error(f'{reprlib.repr(item)} is not an object. Write each row as {{"column": value}}.')
            names, cells = tuple(item), list(item.values())
            if names not in layouts:
                layouts[names] = columns.locate(names, place)
            yield Row(place, {field: cells[position] for field, position in layouts[names].items()})


def json_values(path: Path) -> Iterator[tuple[Place, Any]]:
    text = read_text(path)
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    line, counted, end = 1, 0, 0
    while start := _VALUE_START.search(text, end):
        line += text.count("\n", counted, start.start())
        counted = start.start()
        place = Place(path, f"line {line}")
        try:
            value, end = decoder.raw_decode(text, counted)
        except json.JSONDecodeError as error:
            raise Place(path, f"line {error.lineno}").error(
                f"the value begun on line {line} is not JSON at {text[error.pos : error.pos + 20]!r} ({error.msg}). "
                "Correct it; JSON has no comments, code fences or trailing commas."
            ) from error
        except ValueError as error:
            raise place.error(f"{error}. Correct the value.") from error
        except RecursionError as error:
            raise place.error(_TOO_DEEP) from error
        if _too_deep(value):
            raise place.error(_TOO_DEEP)
        yield place, value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} is given twice in one object")
    return value


def _too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        containers = [item.values() if type(item) is dict else item for item in level if type(item) in (dict, list)]
        if not containers:
            return False
        level = [item for container in containers for item in container]
    return True


def _items(place: Place, value: Any, columns: Columns) -> Iterator[tuple[Place, Any]]:
    if isinstance(value, dict):
        lists = {key: rows for key, rows in value.items() if isinstance(rows, list) and rows and type(rows[0]) is dict}
        if lists and not columns.fit(list(value)).complete:
            fitting = [key for key, rows in lists.items() if columns.fit(list(rows[0])).complete]
            if len(fitting) > 1:
                raise place.error(f"{' and '.join(map(repr, fitting))} each hold rows. Keep one list in the file.")
            value = lists[(fitting or list(lists))[0]]
    if isinstance(value, list):
        yield from ((Place(place.path, f"row {number}"), item) for number, item in enumerate(value, 1))
    else:
        yield place, value
