"""What a run was asked to do, written before its first call. With the journal, it is all that resuming needs."""

from datetime import datetime
from typing import Literal

from evolution.data import Problem, Solution
from evolution.models.calls import Identity
from evolution.optimize.objective import Task
from evolution.prompts import PromptSet
from evolution.prover.presets import Preset
from evolution.prover.roles import Role
from evolution.records import Record
from evolution.settings import Settings


def ledger_name(role: Role, settings: Settings) -> str:
    """The name under which the ledger counts the attempts on a target."""
    return f"{role}/{settings.domain}"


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


class Plan(Record):
    """The sizes of an evolution."""

    effort: Literal["quick", "full"]
    optimizer: Literal["gepa", "miprov2", "none"]
    calls: int
    """The optimizer's allowance."""
    items: int
    """The most holdout items that the gate reads."""
    searches: int
    """The problems on which the whole search runs with both prompts."""


class Source(Record):
    """Where an evolution's rows come from. With no path, they are the built-in set of its domain."""

    path: str | None = None
    columns: dict[str, str] | None = None
    fresh: bool = False
    """Gate only on items that no earlier attempt has been given."""


class Draw(Record):
    """The tasks of an evolution. The holdout stands in the order in which the gate reads it."""

    train: tuple[Task, ...]
    validation: tuple[Task, ...]
    holdout: tuple[Task, ...]
    searches: tuple[Problem, ...]
    earlier_attempts: int


class EvolveSpec(Spec):
    command: Literal["prompt"] = "prompt"
    role: Role
    source: Source
    plan: Plan
    draw: Draw
    candidate: PromptSet | None = None
    """Written by the user, in place of an optimizer's."""
    promote: bool = True

    @property
    def target(self) -> str:
        return ledger_name(self.role, self.settings)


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
