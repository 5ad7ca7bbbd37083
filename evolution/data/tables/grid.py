"""Rows of cells under a header, as in a CSV file or a worksheet."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from evolution.data.tables.columns import Columns, Fit
from evolution.data.tables.files import Place
from evolution.data.tables.row import Row

Line = tuple[Place, Sequence[object]]

HEADER_WITHIN = 50
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?|average:?|mean:?", re.IGNORECASE)


def header_fit(lines: Iterable[Line], columns: Columns) -> Fit:
    """The fit of the best header near the top."""
    return max((columns.fit(_texts(cells)) for _, cells in _top(lines)), default=Fit())


def grid_rows(lines: Iterable[Line], columns: Columns, decimal_mark: str | None = ".") -> Iterator[Row]:
    """The rows below the header. What stands above it is a title."""
    filled = _filled(lines)
    top = _top(filled)
    if not top:
        return
    fits = [columns.fit(_texts(cells)) for _, cells in top]
    start = fits.index(max(fits))
    place, header = top[start]
    names = _texts(header)
    positions = columns.locate(names, place)
    width = max(position for position, name in enumerate(names, 1) if name)

    cells: Sequence[object] = header
    for place, cells in chain(top[start + 1 :], filled):
        if len(cells) < width or any(_texts(cells[width:])):
            raise place.error(
                f"the row that begins {_first(cells)[:30]!r} does not fit the header's {width} columns. "
                "Give each column one cell, and put quotes around text that holds the separator."
            )
        # Files that were joined end to end repeat their header.
        if cells != header:
            yield Row(place, {field: cells[position] for field, position in positions.items()}, decimal_mark)
    if _TOTAL.fullmatch(_first(cells)):
        raise place.error(
            f"the last row, {_first(cells)!r}, looks like a summary. Delete it, or move it up if it is data."
        )


def _texts(cells: Sequence[object]) -> list[str]:
    return ["" if cell is None else str(cell).strip() for cell in cells]


def _first(cells: Sequence[object]) -> str:
    return next(filter(None, _texts(cells)))


def _filled(lines: Iterable[Line]) -> Iterator[Line]:
    return (line for line in lines if any(_texts(line[1])))


def _top(lines: Iterable[Line]) -> list[Line]:
    return list(islice(_filled(lines), HEADER_WITHIN))
