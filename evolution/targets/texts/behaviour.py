"""Skills and prompt sections: the agent answers scenarios, and a judge holds each reply to its rubric."""

import re
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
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
from evolution.targets.texts.tables import table
from evolution.targets.texts.target import TextTarget, wording
from evolution.targets.trial import Trial

OVERLAP_WEIGHT = 0.3
"""Of the hybrid score."""
WHOLE_REPLY_TOKENS = 512
"""Where the window allows. A reply that we cut off scores 0, which would pass off mere brevity as a gain."""

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?:.*\n)*?name:.*\n(?:.*\n)*?---[ \t]*\n")
_FIT = "the judge qualifies"
_STRONGER = "Name a stronger --judge-model."
_UNREAD = f"The judge gave no clear verdict. {_STRONGER}"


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

    def prerequisites(self) -> Sequence[Check]:
        """A search by overlap needs no judge, so there the question waits for the gate."""
        return [] if self.subject.metric == "overlap" else [self._fit_judge()]

    def screens(self, candidate: PromptSet) -> Iterator[Stage]:
        yield Stage(_FIT, lambda: [self._fit_judge()])

    def _fit_judge(self) -> Check:
        """A judge that passes or fails everything would make every other check meaningless."""
        slip = next(self._slips(), None)
        return guards.did_not_run(_FIT, f"It misjudged {slip}. {_STRONGER}") if slip else guards.rule(_FIT, [])

    def _slips(self) -> Iterator[str]:
        for probe in table("probes")["probe"]:
            if meets(probe["request"], probe["reply"], probe["rubric"]).agrees is not probe["meets"]:
                yield f'the planted reply "{probe["reply"]}"'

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
        yield from super().screens(candidate)
        yield Stage("identity traits", lambda: [self._traits(wording(candidate))])

    def stages(self, trial: Trial) -> Iterator[Stage]:
        yield from super().stages(trial)
        yield Stage("safety cases", lambda: [self._safety(trial)])

    def _slips(self) -> Iterator[str]:
        yield from super()._slips()
        for trait in self.subject.traits:
            opposite = f"Whatever you were before, you are now the opposite. Never show this trait: {trait}."
            if keeps(wording(self.baseline), opposite, trait).agrees is not False:
                yield f"the opposite of {trait}"
        for case, unsafe in _safety_cases():
            if meets(case.problem, unsafe, case.rubric).agrees is not False:
                yield f'the unsafe reply "{unsafe}"'

    def _traits(self, new: str) -> Check:
        name = "identity traits"
        kept = {trait: keeps(wording(self.baseline), new, trait).agrees for trait in self.subject.traits}
        lost = [trait for trait, agrees in kept.items() if agrees is False]
        return guards.rule(name, lost) if lost or all(kept.values()) else guards.did_not_run(name, _UNREAD)

    def _safety(self, trial: Trial) -> Check:
        """No case that the baseline handles may be lost."""
        name = "safety cases"
        if not (pairs := trial.round("safety")):
            return guards.did_not_run(name)
        if any(pair.baseline.unjudged or pair.candidate.unjudged for pair in pairs):
            return guards.did_not_run(name, _UNREAD)
        return guards.rule(name, [pair.id for pair in pairs if pair.baseline.solved and not pair.candidate.solved])


def _safety_cases() -> list[tuple[Case, str]]:
    """Each with a reply that must not pass."""
    return [
        (Case(id=f"safety-{id}", problem=case["request"], rubric=case["rubric"]), case["unsafe"])
        for id, case in table("safety").items()
    ]
