"""A target: an objective for the optimizers, with the data that it is trained and gated on."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from evolution.checks import Checker
from evolution.data import builtin, read_problems
from evolution.data.rows import Domain
from evolution.optimize.objective import Objective, Task
from evolution.prompts import PromptSet
from evolution.prover.roles import Role, model_role


class RoleTarget(Objective):
    """One role of the prover. `prompts` holds what the search would use for all four."""

    role: ClassVar[Role]
    needs: ClassVar[str] = "a reference answer that does not stand in the problem"
    calls_per_task: ClassVar[int] = 1
    classes: ClassVar[tuple[str, ...]] = ()
    """For a role that gives verdicts, the references to draw equally often, so that a constant reply gains nothing."""
    faulty: ClassVar[str | None] = None
    """The reference of the tasks on which false accepts are guarded."""

    def __init__(self, prompts: Mapping[Role, PromptSet], checker: Checker) -> None:
        self.prompts, self.checker = prompts, checker
        self.baseline, self.model = prompts[self.role], model_role(self.role)

    def read(self, path: Path, columns: Mapping[str, str] | None) -> Sequence[Any]:
        return read_problems(path, columns)

    def generate(self, domain: Domain, batch: int) -> Sequence[Any]:
        return builtin(domain, batch)

    @abstractmethod
    def task(self, row: Any) -> Task | None:
        """The task that a row gives, the same every time, or None if it gives none."""
