"""Excel workbooks."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from evolution.data.tables.columns import Columns
from evolution.data.tables.files import Place, check_size, reading
from evolution.data.tables.grid import Line, grid_rows, header_fit
from evolution.data.tables.row import UNCOMPUTED, Row
from evolution.errors import InputError

_Sheets = dict[str, list[tuple[object, ...]]]


def workbook_rows(path: Path, columns: Columns) -> Iterator[Row]:
    """The rows of the one visible sheet that has the columns."""
    sheets = _load(path, results=False)
    # openpyxl gives formulas or their results, and a result that was never saved looks like an empty cell.
    if any(_is_formula(cell) for rows in sheets.values() for cells in rows for cell in cells):
        sheets = {
            title: [tuple(map(_computed, *pair)) for pair in zip(sheets[title], rows, strict=True)]
            for title, rows in _load(path, results=True).items()
        }
    fitting = [title for title in sheets if header_fit(_lines(path, sheets, title), columns).complete]
    if len(fitting) > 1:
        raise InputError(
            f"{path}: sheets {' and '.join(map(repr, fitting))} each hold data. Hide or delete all but one."
        )
    for title in fitting or sheets:
        yield from grid_rows(_lines(path, sheets, title), columns)


def _load(path: Path, *, results: bool) -> _Sheets:
    import openpyxl  # Slow to import, and most runs never need it.

    with reading(path), path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            with zipfile.ZipFile(file) as archive:
                check_size(path, sum(member.file_size for member in archive.infolist()))
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=results)) as workbook:
                visible = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
                for sheet in visible:
                    sheet.reset_dimensions()  # Some programs state a size smaller than the data.
                return {sheet.title: list(sheet.values) for sheet in visible}
        except InputError:
            raise
        except Exception as error:  # openpyxl lets through whatever its zip and XML parsers raise.
            raise InputError(f"{path}: this is not a readable workbook ({error}). Save it again as xlsx.") from error


def _is_formula(cell: object) -> bool:
    return cell.startswith("=") if isinstance(cell, str) else hasattr(cell, "ref")


def _computed(cell: object, result: object) -> object:
    return UNCOMPUTED if result is None and _is_formula(cell) else result


def _lines(path: Path, sheets: _Sheets, title: str) -> Iterator[Line]:
    width = 0
    for number, cells in enumerate(sheets[title], 1):
        if cells:
            # A sheet does not store the empty cells at the end of a row.
            width = max(width, len(cells))
            yield Place(path, f"sheet {title!r}, row {number}"), (*cells, *[None] * (width - len(cells)))
