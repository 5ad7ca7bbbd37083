"""Text with commas, semicolons or tabs between its cells."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from evolution.data.tables.columns import Columns, Fit
from evolution.data.tables.files import Place, read_text
from evolution.data.tables.grid import HEADER_WITHIN, Line, grid_rows, header_fit
from evolution.data.tables.numbers import decimal_mark
from evolution.data.tables.row import Row
from evolution.errors import InputError


def delimited_rows(path: Path, columns: Columns) -> Iterator[Row]:
    """The rows of the file, cut at whichever separator gives it a header."""
    text = read_text(path)

    def fit(separator: str) -> Fit:
        top: list[Line] = []
        # Quotes are out of place under the wrong separator, and under the right one the full pass reports them.
        with suppress(InputError):
            top.extend(islice(_lines(path, text, separator), HEADER_WITHIN))
        return header_fit(top, columns)

    separator = max("\t,;" if path.suffix.lower() == ".tsv" else ",;\t", key=fit)
    mark = "." if separator == "," else _proven_mark(_lines(path, text, separator), columns)
    return grid_rows(_lines(path, text, separator), columns, mark)


def _proven_mark(lines: Iterator[Line], columns: Columns) -> str | None:
    # An id such as 4.06 says nothing about how numbers are written.
    cells = (cell for row in grid_rows(lines, columns) for field, cell in row.cells.items() if field != "id")
    return decimal_mark(str(cell).strip() for cell in cells)


def _lines(path: Path, text: str, separator: str) -> Iterator[Line]:
    source = (line[0] for line in re.finditer(r".*\n|.+", text))
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    place = Place(path, "line 1")
    try:
        for cells in reader:
            yield place, cells
            place = Place(path, f"line {reader.line_num + 1}")
    except csv.Error as error:
        raise place.error(
            f"the row cannot be read ({error}). Close every quote, double those inside a cell, "
            f"and keep cells under {csv.field_size_limit():,} characters."
        ) from error
