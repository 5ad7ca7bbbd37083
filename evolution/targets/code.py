"""A file of another repository as a target: a failing test must come to pass, and all else must hold."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from evolution.code.agent import Agent
from evolution.code.examiner import REPAIRED, Examiner, listed
from evolution.code.lab import Lab
from evolution.code.oneshot import OneShot
from evolution.code.outside import delegate
from evolution.code.population import Mutator, Population, as_files, as_prompts
from evolution.code.subject import CodeSubject
from evolution.errors import OutOfBudget, surfacing
from evolution.gate.guards import Check
from evolution.memory.lessons import Lesson, as_text
from evolution.memory.recall import Recall
from evolution.models.engine import Engine
from evolution.optimize.objective import Task
from evolution.optimize.summary import Summary
from evolution.prompts import PromptSet
from evolution.repo.edit import Edit
from evolution.targets.target import Proposal, Stage, Target
from evolution.targets.trial import Trial


class CodeTarget(Target):
    """Its prompts are files: each predictor is a path, and its instructions are the file's text."""

    def __init__(self, subject: CodeSubject, engine: Engine, recall: Recall, seed: int) -> None:
        self.name, self.baseline = subject.name, as_prompts(subject.files)
        self._subject, self._engine, self._recall, self._seed = subject, engine, recall, seed
        self._lab = Lab(subject, engine)
        self._examiner = Examiner(self._lab)

    def module(self) -> Any:
        raise TypeError("Code is judged by its tests. It has no module to run on tasks.")

    def grade(self, *_: Any) -> Any:
        return self.module()

    def propose(self) -> Proposal:
        subject = self._subject
        idle = Summary(name="population", allowance=subject.most_calls, calls=0, notes=self._notes())
        if self._examiner.fails_before.status != "pass":
            return Proposal(self.baseline, idle)
        population = Population(subject.files, self._examiner, self._engine.event)
        try:
            with surfacing():
                lessons = self._recall.about(subject.brief, "code", problem=subject.key)
        except OutOfBudget as error:
            return Proposal(self.baseline, idle, str(error))
        summary = population.evolve(self._mutator(lessons), subject.iterations, self._seed, idle)
        summary = summary.model_copy(update={"lessons": tuple(lesson.id for lesson in lessons)})
        if population.stopped:
            return Proposal(self.baseline, summary, population.stopped)
        if population.best.fitness < REPAIRED:
            more = "No candidate was a repair. To try more, give --resume and a higher --iterations."
            summary = summary.model_copy(update={"notes": (*summary.notes, more)})
        return Proposal(as_prompts(population.best.files), summary)

    def rules(self, candidate: PromptSet, holdout: Sequence[Task]) -> Sequence[Check]:
        """None of those for prose: in code, braces mark no placeholder."""
        changed = self._examiner.rules(as_files(candidate)) if candidate != self.baseline else []
        return [self._examiner.fails_before, *changed]

    def stages(self, trial: Trial) -> Iterator[Stage]:
        yield Stage("running the tests again", lambda: self._examiner.passes_after(as_files(trial.candidate)))

    def patch(self, candidate: PromptSet) -> str:
        before, after = self._subject.files, as_files(candidate)
        return "".join(Edit(path, before[path].encode(), after[path].encode()).diff for path in before)

    def _mutator(self, lessons: Sequence[Lesson]) -> Mutator:
        if self._subject.mode == "command":
            return partial(delegate, self._subject, self._engine, self._seed)
        if self._subject.mode == "one-shot":
            return OneShot(self._subject, as_text(lessons))
        return Agent(self._lab, self._examiner, as_text(lessons))

    def _notes(self) -> tuple[str, ...]:
        subject, paths = self._subject, self._subject.uncommitted
        state = f"with uncommitted {listed(paths)}" if paths else "all of it committed"
        return (
            f"Bug: {subject.brief}",
            f"Mutator: {subject.mode}. Tests ran with {subject.sandbox.python}.",
            f"Used the checkout as it stood, {state}.",
        )
