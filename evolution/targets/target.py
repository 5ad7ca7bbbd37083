"""A target: an objective for the optimizers, with its data, its rules and the way that it ships."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from evolution.data.rows import Domain
from evolution.gate.guards import Check, Pair, rule
from evolution.optimize.objective import Objective, Task
from evolution.optimize.quoting import newly_quoted
from evolution.optimize.summary import Summary
from evolution.prompts import PromptSet

if TYPE_CHECKING:
    from evolution.targets.trial import Trial


class Proposal(NamedTuple):
    candidate: PromptSet
    summary: Summary
    stopped: str | None = None
    """The limit that cut the search short, if one did."""


class Stage(NamedTuple):
    """Checks that cost something, and so run only while every earlier one has passed."""

    title: str
    run: Callable[[], Sequence[Check]]


class Target(Objective):
    name: str
    needs: ClassVar[str]
    """What a row must have to give a task, in words."""
    calls_per_task: int = 1
    rounds: ClassVar[int] = 0
    """How many rounds' worth of tasks its stages read. The first is the canary, which the paired test never sees."""
    classes: tuple[str, ...] = ()
    """References to draw equally often, so that a constant reply gains nothing."""
    faulty: ClassVar[str | None] = None
    """The reference of the tasks on which false accepts are guarded."""

    def read(self, path: Path, columns: Mapping[str, str] | None) -> Sequence[Any]:
        """The rows of a user's file. Each has an `id`, a `problem` and a `template`."""
        return ()

    def generate(self, domain: Domain, batch: int) -> Sequence[Any]:
        """Built-in rows, new ones for each batch."""
        return ()

    def task(self, row: Any) -> Task | None:
        """The task that a row gives, the same every time, or None if it gives none."""
        return None

    def mix(self, tasks: Iterator[Task]) -> Iterator[Task]:
        """Those of a split's tasks that make up the metric, in the order given."""
        return tasks

    def draw_rounds(self, unseen: Sequence[Task], size: int) -> dict[str, tuple[Task, ...]]:
        """Tasks for its stages, given those of the holdout."""
        return {}

    def overhead(self) -> int:
        """The characters that every request holds beside the prompt and the task."""
        return 0

    def typed(self, text: str) -> str:
        """The part of a user's own candidate that ships."""
        return text

    def for_search(self) -> Self:
        """The target as an optimizer scores it, which may be cheaper or finer than as the gate does."""
        return self

    def prerequisites(self) -> Sequence[Check]:
        """Checks without which no candidate could pass, so that nothing is spent on looking for one."""
        return ()

    def propose(self) -> Proposal | None:
        """For a target with a search of its own, its best candidate. None leaves that to GEPA or MIPROv2."""
        return None

    def rules(self, candidate: PromptSet, holdout: Sequence[Task]) -> Sequence[Check]:
        """What a candidate must satisfy before anything is spent on gating it."""
        lost = [
            placeholder
            for name in self.baseline.predictors
            for placeholder in self.lost_placeholders(name, candidate.predictors[name].instructions)
        ]
        quoted = newly_quoted(self.baseline.text, candidate.text, holdout)
        return [rule("keeps its placeholders", lost), rule("quotes no holdout item", quoted)]

    def screens(self, candidate: PromptSet) -> Iterator[Stage]:
        """Checks of the text itself that need a model. They precede the holdout."""
        return iter(())

    def guards(self, pairs: Sequence[Pair], tasks: Sequence[Task], margins: Any) -> Sequence[Check]:
        """What must hold on the holdout items that were read."""
        return ()

    def stages(self, trial: "Trial") -> Iterator[Stage]:
        """What follows the paired test."""
        return iter(())

    def patch(self, candidate: PromptSet) -> str | None:
        """For a target in another repository, the change as a unified diff."""
        return None
