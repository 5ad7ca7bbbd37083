"""The search: the fittest candidate is mutated again, with its failing output as feedback."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from evolution.code.examiner import REPAIRED, Examiner
from evolution.code.sources import Files
from evolution.errors import OutOfBudget, surfacing
from evolution.models.engine import metered, sampling
from evolution.optimize.summary import Entry, Summary
from evolution.prompts import Prompt, PromptSet

Mutator = Callable[[Files, str, int], Files]
"""From a parent, its feedback and the iteration to a child. One that fails returns the parent."""


@dataclass
class Member:
    files: Files
    fitness: float
    feedback: str
    children: int = 0

    @property
    def promise(self) -> float:
        """Each child that is no repair counts against its parent, so that one dead end cannot take every turn."""
        return self.fitness / (1 + self.children)


def as_prompts(files: Files) -> PromptSet:
    return PromptSet(predictors={path: Prompt(instructions=text, threshold=None) for path, text in files.items()})


def as_files(candidate: PromptSet) -> Files:
    return {path: prompt.instructions for path, prompt in candidate.predictors.items()}


class Population:
    """Children come one at a time, and the first repair ends the search: no token is spent on a second."""

    def __init__(self, original: Files, examiner: Examiner, tell: Callable[[str, str], None]) -> None:
        self._examiner, self._tell = examiner, tell
        self._members = [Member(original, *examiner.baseline())]
        self._entries: list[Entry] = []
        self.stopped: str | None = None

    @property
    def best(self) -> Member:
        """The fittest child, whose faults are worth reporting even if it is no repair."""
        return max(self._members[1:] or self._members, key=lambda member: member.fitness)

    def evolve(self, mutate: Mutator, iterations: int, seed: int, idle: Summary) -> Summary:
        """`idle` is the summary of a search that did nothing."""
        proposals = 0
        with metered() as meter:
            try:
                while proposals < iterations and self.best.fitness < REPAIRED:
                    parent = max(self._members, key=lambda member: member.promise)
                    with surfacing(), sampling(seed * 1000 + proposals):
                        files = mutate(parent.files, parent.feedback, proposals)
                    proposals += 1
                    parent.children += 1
                    if all(files != member.files for member in self._members):
                        self._admit(files, parent, sum(meter.keys.values()))
            except OutOfBudget as error:
                self.stopped = str(error)
        return Summary(
            **idle.model_dump(include={"name", "allowance", "notes"}),
            calls=meter.calls,
            tokens=sum(meter.keys.values()),
            baseline_score=self._members[0].fitness,
            proposals=proposals,
            discarded=proposals - len(self._entries),
            entries=tuple(self._entries),
        )

    def _admit(self, files: Files, parent: Member, tokens: int) -> None:
        child, rival = Member(files, *self._examiner.assess(files)), max(member.fitness for member in self._members)
        self._members.append(child)
        gist = re.findall(r"(?m)^E +(.*)", child.feedback)[:1] or child.feedback.splitlines()[:2]
        self._tell("candidate", " ".join([f"{len(self._members) - 1}.", *gist]))
        self._entries.append(
            Entry(
                hash=as_prompts(files).hash,
                parent=as_prompts(parent.files).hash,
                items=1,
                score=child.fitness,
                rival=rival,
                won=child.fitness > rival,
                tokens=tokens,
            )
        )
