"""What a run was asked to do, written before its first call. With the journal, it is all that resuming needs."""

from datetime import datetime
from pathlib import PurePosixPath
from typing import Literal

from evolution.data import Problem, Solution
from evolution.gate.margins import Margins
from evolution.memory.lessons import Snapshot
from evolution.models.calls import Identity
from evolution.prompts import PromptSet
from evolution.prover.presets import Preset
from evolution.prover.roles import Role
from evolution.records import Record
from evolution.settings import Settings
from evolution.targets.subjects import Draw, Subject
from evolution.targets.texts.subject import TextSubject


def ledger_name(subject: Subject, settings: Settings) -> str:
    """The name under which the ledger counts the attempts on a target, by whatever path it was reached."""
    if isinstance(subject, TextSubject):
        return f"{subject.kind}/{PurePosixPath(subject.text.name).name}"
    return f"{subject.name}/{settings.domain}" if subject.kind == "role" else f"{subject.kind}/{subject.name}"


class Spec(Record):
    format: Literal[1] = 1
    command: str
    id: str
    created: datetime
    settings: Settings
    models: dict[str, Identity]
    prompts: dict[Role, PromptSet]
    sources: dict[Role, str]
    """Where each role's prompts came from, in words."""
    memory: Snapshot | None = None
    """The lessons that the run may recall."""


class Plan(Record):
    """The sizes of an evolution."""

    effort: Literal["quick", "full"]
    optimizer: Literal["gepa", "miprov2", "population", "none"]
    calls: int
    """The optimizer's allowance."""
    items: int
    """The most holdout items that the gate reads."""
    searches: int
    """The problems on which the whole search runs with both prompts."""
    rounds: int = 0
    """The tasks that the canary and the like may read, all told."""


class Source(Record):
    """Where an evolution's rows come from. With no path, they are the built-in set of its domain."""

    path: str | None = None
    columns: dict[str, str] | None = None
    written: bool = False
    """Whether a model wrote the file, and so can add to it."""
    fresh: bool = False
    """Gate only on items that no earlier attempt has been given."""


class EvolveSpec(Spec):
    command: Literal["prompt"] = "prompt"
    subject: Subject
    source: Source = Source()
    plan: Plan
    draw: Draw = Draw()
    candidate: PromptSet | None = None
    """Written by the user, in place of an optimizer's."""
    best_different: bool = False
    """Should the baseline win on validation, send the next best to the gate."""
    promote: bool = True

    @property
    def margins(self) -> Margins:
        return self.settings.gate.of(self.subject.kind)

    @property
    def target(self) -> str:
        return ledger_name(self.subject, self.settings)

    @property
    def words(self) -> tuple[str, str]:
        """The command that evolves the subject."""
        return "prompt" if self.subject.kind == "role" else self.subject.kind, self.subject.name


class SolveSpec(Spec):
    command: Literal["solve"] = "solve"
    problem: str
    preset: Preset


class BenchSpec(Spec):
    command: Literal["bench"] = "bench"
    problems: tuple[Problem, ...]
    preset: Preset
    token_budget: int | None


class VerifySpec(Spec):
    command: Literal["verify"] = "verify"
    solutions: tuple[Solution, ...]
    preset: Preset
