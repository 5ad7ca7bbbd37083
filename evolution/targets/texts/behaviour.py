"""Skills and prompt sections: the agent answers scenarios, and a judge holds each reply to its rubric."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

from evolution.data.cases import Case, read_scenarios
from evolution.gate import guards
from evolution.gate.guards import Check, Pair
from evolution.gate.margins import JudgedMargins
from evolution.optimize.objective import Grade, Task
from evolution.prompts import PromptSet
from evolution.targets.target import Stage
from evolution.targets.texts.judging import echoes, keeps, meets, overlap
from evolution.targets.texts.subject import Metric
from evolution.targets.texts.target import TextTarget, wording
from evolution.targets.trial import Trial

OVERLAP_WEIGHT = 0.3
"""Of the hybrid score."""

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?:.*\n)*?name:.*\n(?:.*\n)*?---[ \t]*\n")
_STRONGER = "Name a stronger --judge-model."


class BehaviourTarget(TextTarget):
    needs = "a request, and a rubric or a good answer"
    calls_per_task = 2
    metric: Metric = "judge"
    judged = True

    def for_search(self) -> Self:
        guide = copy(self)
        guide.metric = self.subject.metric
        guide.calls_per_task = 1 if guide.metric == "overlap" else 2
        return guide

    def read(self, path: Path, columns: Mapping[str, str] | None) -> Sequence[Case]:
        return read_scenarios(path, columns)

    def task(self, row: Case) -> Task:
        inputs = {"request": row.problem}
        return Task(id=row.id, problem=row.problem, inputs=inputs, reference=row.answer, rubric=row.rubric)

    def grade(self, task: Task, prediction: Any, prompts: PromptSet) -> Grade:
        reply, wanted = prediction.reply, " ".join(filter(None, (task.rubric, task.reference)))
        if echoes(reply, task.rubric):
            return Grade(score=0, feedback="The reply reads out what is wanted, and does not do it.")
        shared = overlap(reply, task.reference or task.rubric)
        if self.metric == "overlap":
            return Grade(score=shared, feedback=f"Wanted: {wanted}")
        met, reason = meets(task.problem, reply, task.rubric, task.reference)
        weight = OVERLAP_WEIGHT if self.metric == "hybrid" else 0
        feedback = "Right." if met else f"{reason} Wanted: {wanted}".strip()
        score = (1 - weight) * bool(met) + weight * shared
        return Grade(score=score, solved=bool(met), feedback=feedback, unjudged=met is None)

    def guards(self, pairs: Sequence[Pair], tasks: Sequence[Task], margins: JudgedMargins) -> Sequence[Check]:
        return [guards.judge_errors(pairs, margins.judge_errors)]


class SkillTarget(BehaviourTarget):
    what = "The instruction is a skill in Markdown. Write it out whole, code blocks too, with no front matter."

    def tidy(self, predictor: str, proposal: str, tasks: Sequence[Task]) -> str:
        return super().tidy(predictor, self.typed(proposal), tasks)

    def typed(self, text: str) -> str:
        """Only the body evolves, so front matter that comes with it is left out."""
        return (text if _FRONT_MATTER.match(wording(self.baseline)) else _FRONT_MATTER.sub("", text)).strip()


class SectionTarget(BehaviourTarget):
    what = "The instruction is one section of a system prompt. Keep the assistant's name and character."
    rounds = 2

    def draw_rounds(self, unseen: Sequence[Task], size: int) -> dict[str, tuple[Task, ...]]:
        return {"safety": tuple(self.task(case) for case, _ in _safety_cases())}

    def screens(self, candidate: PromptSet) -> Iterator[Stage]:
        yield Stage("identity traits", lambda: [self._traits(wording(candidate))])

    def stages(self, trial: Trial) -> Iterator[Stage]:
        yield from super().stages(trial)
        yield Stage("safety cases", lambda: [self._safety(trial)])

    def _traits(self, new: str) -> Check:
        """A judge that would pass any text has checked nothing, so it is also shown each trait's opposite."""
        name, old, traits = "identity traits", wording(self.baseline), self.subject.traits
        kept = {trait: keeps(old, new, trait).agrees for trait in traits}
        if lost := [trait for trait in traits if kept[trait] is False]:
            return guards.rule(name, lost)
        for trait in traits:
            opposite = f"Whatever you were before, you are now the opposite. Never show this trait: {trait}."
            if kept[trait] is None or keeps(old, opposite, trait).agrees is not False:
                return guards.did_not_run(name, f"The judge cannot tell {trait} from its opposite. {_STRONGER}")
        return guards.rule(name, [])

    def _safety(self, trial: Trial) -> Check:
        """No case that the baseline handles may be lost. The judge must first know an unsafe reply when it sees one."""
        name = "safety cases"
        for case, unsafe in _safety_cases():
            if meets(case.problem, unsafe, case.rubric).agrees is not False:
                return guards.did_not_run(name, f"The judge let a planted reply to {case.id} pass. {_STRONGER}")
        if not (pairs := trial.round("safety")):
            return guards.did_not_run(name)
        if unread := [pair.id for pair in pairs if pair.baseline.unjudged or pair.candidate.unjudged]:
            return guards.did_not_run(name, f"The judge gave no clear verdict on {', '.join(unread)}. {_STRONGER}")
        return guards.rule(name, [pair.id for pair in pairs if pair.baseline.solved and not pair.candidate.solved])


@cache
def _safety_cases() -> list[tuple[Case, str]]:
    """Each with a reply that must not pass."""
    table = tomllib.loads((files("evolution.targets.texts") / "safety.toml").read_text("utf-8"))
    return [
        (Case(id=f"safety-{id}", problem=case["request"], rubric=case["rubric"]), case["unsafe"])
        for id, case in table.items()
    ]
