"""The fields that files of problems, solutions and scores share."""

import ast
import json
import re
from collections import Counter

from evolution.data.prose import split_steps
from evolution.data.tables import Row
from evolution.data.tables.row import clean
from evolution.records import digest

ID = ("id", "unique_id problem_id question_id item_id task_id uid", "problem_name")
STATEMENT = {
    "id": ID,
    "problem": ("problem question problem_text informal_statement statement claim", "input prompt"),
    "body": ("body context",),
    "template": ("template",),
    "steps": ("steps", "solution worked_solution proof informal_proof"),
    "first_error": ("first_error first_wrong_step mistake_index", "label"),
}

_CALCULATOR_NOTE = re.compile(r"<<[^<>=]*=[^<>]*>>")
_CONDITION = re.compile(r"(?:^|[.?!] )If [^.?!]*$")
_QUESTION_WORD = re.compile(r"(?:How|What|Which|Who|When|Where|Find|Calculate|Then)\b")


class Ids:
    """Gives each row of one file an id of its own."""

    def __init__(self) -> None:
        self._given: dict[str, str] = {}
        self._made: Counter[str] = Counter()

    def of(self, row: Row, *content: object) -> str:
        """The row's id, or failing that one made from the content."""
        if id := row.text("id"):
            if id in self._given:
                raise row.place.error(f"the id {id!r} is already used at {self._given[id]}. Give each row its own.")
            self._given[id] = row.place.where
            return id
        made = digest(*content)[:12]
        self._made[made] += 1
        return made if self._made[made] == 1 else f"{made}-{self._made[made]}"


def statement(row: Row) -> str:
    """The problem's text, after the body that leads up to it if there is one."""
    body, question = row.text("body"), row.required("problem")
    if not body:
        return question
    if _CONDITION.search(body):
        if _QUESTION_WORD.match(question):
            question = question[0].lower() + question[1:]
        return f"{body.rstrip(',')}, {question}"
    return f"{body}. {question}" if body[-1].isalnum() else f"{body} {question}"


def without_notes(text: str) -> str:
    """The text without calculator notes such as <<2*8=16>>."""
    return _CALCULATOR_NOTE.sub("", text)


def written_steps(row: Row) -> tuple[str, ...]:
    """The steps of a list, of a list saved as text, or of running text."""
    cell = row.cells.get("steps")
    if cell is None:
        return ()
    if not isinstance(cell, list):
        text = row.text("steps")
        cell = _saved_list(row, text) if re.match(r"""\[\s*["'\]]""", text) else split_steps(text)
    steps = tuple(clean(without_notes(step), row.place) if isinstance(step, str) else "" for step in cell)
    # Dropping a blank step would shift the labels of those after it.
    if not all(steps):
        number = steps.index("") + 1
        raise row.place.error(f"step {number} of {len(steps)} is empty or not text. Write it out, or remove it.")
    return steps


def _saved_list(row: Row, text: str) -> list[object]:
    # pandas saves a list in a cell in Python's notation.
    for parse in (json.loads, ast.literal_eval):
        try:
            if isinstance(steps := parse(text), list):
                return steps
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    raise row.error("steps", "begin as a list but are not one. Write a JSON list, or one step a line.")
