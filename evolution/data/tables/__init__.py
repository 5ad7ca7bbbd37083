"""One reader for every table that users save: CSV, TSV, JSON, JSON Lines and xlsx."""

from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from evolution.data.tables.columns import Columns, Schema
from evolution.data.tables.delimited import delimited_rows
from evolution.data.tables.files import MAX_ROWS, read_text
from evolution.data.tables.json_values import json_rows
from evolution.data.tables.row import Row
from evolution.data.tables.workbook import workbook_rows
from evolution.errors import InputError

__all__ = ["Row", "Schema", "read_table", "read_text"]

_READERS = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), delimited_rows),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), json_rows),
    ".xlsx": workbook_rows,
}


def read_table(path: Path, schema: Schema, columns: Mapping[str, str] | None = None) -> list[Row]:
    """The file's rows, at least one, with their cells under the schema's names."""
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise InputError(f"{path}: the format is not known. Give a file that ends in one of: {', '.join(_READERS)}.")
    rows = list(islice(reader(path, Columns(schema, columns or {})), MAX_ROWS + 1))
    if len(rows) > MAX_ROWS:
        raise rows[-1].place.error(f"the file has more than {MAX_ROWS:,} rows. Split it, or take a sample.")
    if not rows:
        raise InputError(f"{path}: the file has no rows of data. Add some, or give another file.")
    return rows
