"""Users' files of written solutions."""

import re
from collections.abc import Mapping
from pathlib import Path

from evolution.data.fields import STATEMENT, Ids, statement, without_notes, written_steps
from evolution.data.prose import count_solutions, split_document
from evolution.data.rows import Solution
from evolution.data.tables import Row, Schema, read_table, read_text
from evolution.data.tables.files import Place
from evolution.data.tables.row import clean

_SCHEMA = Schema({**STATEMENT, "labelled": ("labelled",)}, required=("problem", "steps"))
_DOCUMENTS = (".md", ".markdown", ".txt")


def read_solutions(path: Path | str, columns: Mapping[str, str] | None = None) -> list[Solution]:
    """The solutions of a table, or the one solution of a Markdown or text file."""
    path, ids = Path(path), Ids()
    rows = [_document(path)] if path.suffix.lower() in _DOCUMENTS else read_table(path, _SCHEMA, columns)
    return [_solution(row, ids) for row in rows]


def _document(path: Path) -> Row:
    place = Place(path, "as a whole")
    text = clean(without_notes(read_text(path)), place)
    if count_solutions(text) > 1:
        raise place.error("there is more than one solution. Keep one in each file, or use rows of problem and steps.")
    problem, steps = split_document(text)
    if not problem or not steps:
        raise place.error(
            f"no {'steps' if problem else 'problem'} could be found. "
            "Write the problem first, then a line 'Solution', then numbered steps or paragraphs."
        )
    return Row(place, {"problem": problem, "steps": steps})


def _solution(row: Row, ids: Ids) -> Solution:
    problem, steps = statement(row), written_steps(row)
    if not steps:
        raise row.place.error("there are no steps. Fill them in, or delete the row.")
    labelled = "first_error" in row.cells and row.flag("labelled") is not False
    return Solution(
        id=ids.of(row, problem, steps),
        problem=problem,
        steps=steps,
        template=row.text("template") or None,
        labelled=labelled,
        first_error=_first_error(row, len(steps)) if labelled else None,
    )


def _first_error(row: Row, steps: int) -> int | None:
    label = row.plain_number("first_error")
    if label in ("", "-1"):
        return None
    if not re.fullmatch(r"\d{1,9}", label) or int(label) >= steps:
        raise row.error("first_error", f"is not a step. Count from 0 to {steps - 1}, or write -1 for a sound solution.")
    return int(label)
