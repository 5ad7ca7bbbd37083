"""How a job tells its caller what it is doing. Nothing here may steer the job."""

from collections.abc import Sequence

from evolution.models.budget import Budget
from evolution.models.events import Notice
from evolution.prover.results import Event, Step


class Watcher:
    """Ignores everything. The command line's progress display is a subclass."""

    def started(self, run: str, budget: Budget, most_calls: int | None) -> None:
        pass

    def stage(self, name: str) -> None:
        pass

    def proof(self, steps: Sequence[Step]) -> None:
        """The latest draft, whenever the search is about to wait for a model."""

    def event(self, event: Event) -> None:
        pass

    def notice(self, notice: Notice) -> None:
        """The run has regulated itself. Any thread may call this."""
