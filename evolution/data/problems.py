"""Users' files of problems."""

import math
import re
from collections.abc import Mapping
from pathlib import Path

from evolution.data.fields import STATEMENT, Ids, statement, without_notes, written_steps
from evolution.data.rows import Domain, Problem
from evolution.data.tables import Row, Schema, read_table
from evolution.data.tables.numbers import readings

_SCHEMA = Schema(
    {
        **STATEMENT,
        # Beside a target, a column called "answer" holds what some model replied.
        "answer": (
            "target gold gold_answer reference_answer correct_answer expected expected_answer ground_truth",
            "answer",
            "final_answer answer_number",
        ),
        "unit": ("unit units",),
        "domain": ("domain",),
        "expected_solvable": ("expected_solvable solvable",),
        "false_claim": ("false_claim is_adversarial",),
    },
    required=("problem",),
)
_DOMAINS: dict[str, Domain] = {"math": "math", "maths": "math", "mathematics": "math", "physics": "physics"}
_ANSWER_MARK = "####"


def read_problems(path: Path | str, columns: Mapping[str, str] | None = None) -> list[Problem]:
    """The problems of a table. `columns` maps a field to the name of its column, where that is not a usual one."""
    ids = Ids()
    return [_problem(row, ids) for row in read_table(Path(path), _SCHEMA, columns)]


def _problem(row: Row, ids: Ids) -> Problem:
    problem = statement(row)
    value, steps = _answer_and_steps(row)
    answer = _with_unit(row, value) if value else None
    solvable = row.flag("expected_solvable") is not False and not row.flag("false_claim")
    # Steps that are there to be judged, or that argue for a false claim, are no worked solution.
    trusted = solvable and "first_error" not in row.cells
    return Problem(
        id=ids.of(row, problem, answer),
        problem=problem,
        answer=answer,
        steps=steps if trusted else (),
        domain=_domain(row),
        template=row.text("template") or None,
        expected_solvable=solvable,
    )


def _answer_and_steps(row: Row) -> tuple[str, tuple[str, ...]]:
    work, _, answer = _answer_cell(row).rpartition(_ANSWER_MARK)
    steps = written_steps(row) or tuple(filter(None, map(str.strip, without_notes(work).split("\n"))))
    # A column called "solution" may end in the answer, or hold nothing else.
    if steps and steps[-1].startswith(_ANSWER_MARK):
        answer, steps = answer or steps[-1].removeprefix(_ANSWER_MARK), steps[:-1]
    elif len(steps) == 1 and readings(steps[0]) and isinstance(row.cells.get("steps"), str | int | float):
        answer, steps = answer or row.plain_number("steps"), ()
    # No spreadsheet localizes a number inside text, so what follows the mark has a decimal point.
    answer = answer.strip()
    return readings(answer).get(".", answer), steps


def _answer_cell(row: Row) -> str:
    answer = row.plain_number("answer")
    if answer.lower() in ("nan", "n/a", "null") or row.cells.get("answer") in (math.inf, -math.inf):
        raise row.error("answer", "is not an answer. Give one, or leave the cell empty.")
    if re.fullmatch(r"\(\d+(\.\d+)?\)|\d[\d.,]*-", answer):
        raise row.error("answer", "may or may not be negative. Write it with a leading minus sign, or bare.")
    return answer


def _with_unit(row: Row, answer: str) -> str:
    unit = " ".join(row.text("unit").replace("$", " ").split())
    if re.fullmatch(r"(unit *)?\d+", unit, re.IGNORECASE):
        raise row.error("unit", "is not a unit of measure. Correct it, or rename the column.")
    if unit.startswith("10^"):
        return rf"{answer} \times {unit}"
    return f"{answer}{'' if unit.startswith('^') else ' '}{unit}".strip()


def _domain(row: Row) -> Domain | None:
    name = row.text("domain").lower()
    if name and name not in _DOMAINS:
        raise row.error("domain", "is neither math nor physics. Write one of those, or rename the column.")
    return _DOMAINS.get(name, "physics" if "unit" in row.cells else None)
