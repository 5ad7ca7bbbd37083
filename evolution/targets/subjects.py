"""What an evolution is about, as its spec keeps it: enough to build the target again, anywhere."""

from typing import Annotated, Literal

from pydantic import Field

from evolution.code.subject import CodeSubject
from evolution.data import Problem
from evolution.optimize.objective import Task
from evolution.prover.roles import Role
from evolution.records import Record
from evolution.targets.texts.subject import TextSubject

Kind = Literal["role", "skill", "tool", "section", "code", "program"]


class RoleSubject(Record):
    kind: Literal["role"] = "role"
    name: Role


class ProgramSubject(Record):
    """A user's own DSPy module. Its code and its metric are not stored."""

    kind: Literal["program"] = "program"
    name: str
    prompts: str
    """The hash of those that it began with."""


Subject = Annotated[RoleSubject | TextSubject | CodeSubject | ProgramSubject, Field(discriminator="kind")]


class Draw(Record):
    """The tasks of an evolution. The holdout stands in the order in which the gate reads it."""

    train: tuple[Task, ...] = ()
    validation: tuple[Task, ...] = ()
    holdout: tuple[Task, ...] = ()
    searches: tuple[Problem, ...] = ()
    """For a role, the problems on which the whole search runs with both prompts."""
    rounds: dict[str, tuple[Task, ...]] = Field(default_factory=dict)
    """Further tasks, by the name of the check that reads them."""
    earlier_attempts: int = 0
