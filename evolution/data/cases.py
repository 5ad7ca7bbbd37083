"""Requests to an agent, each with the tool that should serve it or the rubric that its reply should meet."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from pathlib import Path

from evolution.data.fields import ID, Ids
from evolution.data.tables import Row, Schema, read_table
from evolution.records import Record

NO_TOOL = "none"

_REQUEST = {
    "id": ID,
    "request": ("request query scenario task_input user_message", "question task input prompt message user problem"),
    "template": ("template",),
}
_CHOICES = Schema(
    {**_REQUEST, "tool": ("expected_tool correct_tool", "tool tool_name function", "expected target label answer")},
    required=("request", "tool"),
)
_SCENARIOS = Schema(
    {
        **_REQUEST,
        "rubric": ("rubric criteria expected_behavior expected_behaviour",),
        "answer": ("reference reference_answer expected expected_answer expected_output target", "answer"),
    },
    required=("request",),
)


class Case(Record):
    id: str
    problem: str
    """The request."""
    template: str | None = None
    tool: str = ""
    rubric: str = ""
    answer: str = ""
    """A good reply."""


def read_choices(path: Path, columns: Mapping[str, str] | None, tools: Collection[str]) -> list[Case]:
    """Requests with the tool that should serve each. An empty cell, or `none`, means that no tool should."""
    ids = Ids()
    return [_case(row, ids, tool=_tool(row, tools)) for row in read_table(path, _CHOICES, columns)]


def read_scenarios(path: Path, columns: Mapping[str, str] | None) -> list[Case]:
    ids, cases = Ids(), []
    for row in read_table(path, _SCENARIOS, columns):
        rubric, answer = row.text("rubric"), row.text("answer")
        if not (rubric or answer):
            raise row.place.error("there is neither a rubric nor an answer. Add one, or name its column.")
        cases.append(_case(row, ids, rubric=rubric, answer=answer))
    return cases


def _case(row: Row, ids: Ids, **expected: str) -> Case:
    request = row.required("request")
    return Case(id=ids.of(row, request), problem=request, template=row.text("template") or None, **expected)


def _tool(row: Row, tools: Collection[str]) -> str:
    if (name := row.text("tool")) in tools:
        return name
    if len(same := [tool for tool in tools if tool.casefold() == name.casefold()]) == 1:
        return same[0]
    if name.casefold() in ("", NO_TOOL):
        return NO_TOOL
    near = "".join(f" Did you mean {tool!r}?" for tool in get_close_matches(name, list(tools), 1))
    raise row.error("tool", f"is not a tool of the repository.{near} Correct it, or delete the row.")
