"""A tool's description: the model must pick that tool when it should, and every other tool as often as before."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from evolution.data.cases import NO_TOOL, Case, read_choices
from evolution.gate import guards
from evolution.gate.guards import Check, Pair
from evolution.gate.margins import ToolMargins
from evolution.models.calls import Tool
from evolution.optimize.objective import Grade, Task
from evolution.prompts import PromptSet
from evolution.repo.text import with_parameters
from evolution.targets.subjects import Draw
from evolution.targets.target import Stage
from evolution.targets.texts.target import TextTarget, wording
from evolution.targets.trial import Trial

NEIGHBOURS = 3
"""How many of the nearest tools are guarded singly."""
FEWEST_OTHERS = 30

_SYSTEM = "Call the one tool that fits the request best. If none fits, say so in a few words."
_OTHERS = "other tools"


class ToolTarget(TextTarget):
    needs = "a request and the tool that should serve it, some for this tool and some for others"
    what = "The instruction is the description of one tool, by which the assistant decides whether to call it."
    rounds = 3 + NEIGHBOURS
    margins: ToolMargins

    @property
    def cap(self) -> int:
        return self.margins.length if self.subject.part == "description" else self.margins.parameter_length

    @cached_property
    def own(self) -> str:
        return self.subject.text.name

    @property
    def names(self) -> set[str]:
        return {self.own, *self._others}

    @cached_property
    def _others(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in self.subject.tools}

    def read(self, path: Path, columns: Mapping[str, str] | None) -> Sequence[Case]:
        return read_choices(path, columns, self.names)

    def task(self, row: Case) -> Task:
        inputs = {"request": row.problem, "tool": row.tool}
        return Task(id=row.id, problem=row.problem, inputs=inputs, reference=row.tool)

    def mix(self, tasks: Iterator[Task]) -> Iterator[Task]:
        """Every request for this tool and about as many others, most of them for the tools on offer beside it."""
        every = list(tasks)
        own = [task for task in every if task.reference == self.own]
        rest = [task for task in every if task.reference != self.own]
        room, near = max(len(own), FEWEST_OTHERS), {NO_TOOL, *self.subject.menu}
        close = {task.id for task in islice((task for task in rest if task.reference in near), 3 * room // 4)}
        rest.sort(key=lambda task: (task.id not in close, task.reference in near))
        kept = {task.id for task in own + rest[:room]}
        return (task for task in every if own and task.id in kept)

    def draw_rounds(self, unseen: Sequence[Task], size: int) -> dict[str, tuple[Task, ...]]:
        """Requests for each of the nearest tools, and for the rest together."""
        groups: dict[str, list[Task]] = {}
        singly = self._nearest(unseen)
        for task in unseen:
            if task.reference != self.own:
                groups.setdefault(task.reference if task.reference in singly else "", []).append(task)
        return {_OTHERS: tuple(task for group in groups.values() for task in group[:size])}

    def can_show_theft(self, draw: Draw) -> bool:
        return any(task.reference in self._others for task in draw.rounds[_OTHERS])

    def setting(self, wording: str, tool: str) -> tuple[str, dict[str, Any]]:
        """A tool that is not always on offer comes last, so that the rest stay in the prefix cache."""
        names = dict.fromkeys([*self.subject.menu, *([] if tool == NO_TOOL else [tool])])
        offered = tuple(self._tool(wording) if name == self.own else self._others[name] for name in names)
        return _SYSTEM, {"tools": offered, "name_only": True}

    def overhead(self) -> int:
        return sum(len(tool.model_dump_json()) for tool in self.setting(wording(self.baseline), NO_TOOL)[1]["tools"])

    def briefing(self, predictor: str) -> str:
        part = self.subject.parameter
        whose = f"the parameter {part} of {self.own}" if part else self.own
        return f"{super().briefing(predictor)} It describes {whose}: say what that is for, and what it is not for."

    def grade(self, task: Task, prediction: Any, prompts: PromptSet) -> Grade:
        chosen = prediction.tool_calls[0].name if prediction.tool_calls else NO_TOOL
        if chosen == task.reference:
            return Grade(score=1, feedback="Right.")
        return Grade(
            score=0, feedback=f"It called {self._told(chosen)}. It should have called {self._told(task.reference)}."
        )

    def guards(self, pairs: Sequence[Pair], tasks: Sequence[Task], margins: ToolMargins) -> Sequence[Check]:
        """Theft that is already plain. Otherwise the few requests read so far are left to their own, larger round."""
        return [check for check in self._held(pairs, tasks) if guards.fails_clearly(check)]

    def stages(self, trial: Trial) -> Iterator[Stage]:
        yield from super().stages(trial)
        yield Stage(_OTHERS, lambda: self._held(trial.round(_OTHERS), trial.draw.rounds[_OTHERS]))
        if "replay" in trial.draw.rounds:
            yield self.holds(trial, "replay")

    def _held(self, pairs: Sequence[Pair], tasks: Sequence[Task]) -> list[Check]:
        """A farther tool has too few requests to be held to the margin, but a plain loss is not lost in the pool."""
        tool, nearest = {task.id: task.reference for task in tasks}, self._nearest(tasks)

        def check(title: str, names: Collection[str]) -> Check:
            return guards.solve_rate(title, [pair for pair in pairs if tool[pair.id] in names], self.margins.regression)

        singly = {name: check(f"tool {name}", [name]) for name in self._others}
        return [
            check(_OTHERS, {NO_TOOL, *self._others}),
            *(held for name, held in singly.items() if name in nearest or guards.fails_clearly(held)),
        ]

    def _nearest(self, tasks: Sequence[Task]) -> list[str]:
        asked = {task.reference for task in tasks}
        return [name for name in self._others if name in asked][:NEIGHBOURS]

    def _tool(self, wording: str) -> Tool:
        text, parts = self.subject.text, self.subject.parts(wording)
        description = parts.get("description", text.text)
        return Tool(name=self.own, description=description, parameters=with_parameters(text, parts))

    def _told(self, name: str) -> str:
        """A neighbour comes with its own words, so that a proposer can tell the two apart."""
        if name in self._others:
            return f"{name} ({self._others[name].description[:160]})"
        return "no tool" if name == NO_TOOL else name


def nearest_first(own: Tool, others: Sequence[Tool]) -> tuple[Tool, ...]:
    """By the TF-IDF cosine of their names and descriptions."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = [f"{tool.name.replace('_', ' ')} {tool.description}" for tool in (own, *others)]
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True).fit_transform(texts)
    closeness = (vectors[1:] @ vectors[0].T).toarray().ravel()
    return tuple(others[place] for place in (-closeness).argsort(kind="stable"))
