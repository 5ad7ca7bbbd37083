"""Stage, calls, spend and time left: one live line in a terminal, and plain lines when piped."""

import sys
import threading
from typing import Self

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner

from evolution.models.budget import Budget
from evolution.models.events import Notice
from evolution.pipeline.watcher import Watcher
from evolution.prover.results import Event
from evolution.report.text import plain, spending

_SECONDS_BETWEEN_LINES = 30
_CALLS_TO_JUDGE_PACE = 5


class Progress(Watcher):
    def __init__(self) -> None:
        self._console = Console(file=sys.stderr, soft_wrap=True)
        self._spinner = Spinner("dots")
        self._budget: Budget | None = None
        self._most_calls: int | None = None
        self._stage = "starting"
        self._done = threading.Event()
        self._live = Live(console=self._console, get_renderable=self._render, transient=True, refresh_per_second=4)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._live.stop()

    def started(self, run: str, budget: Budget, most_calls: int | None) -> None:
        self._budget, self._most_calls = budget, most_calls
        self._say(f"Run {run}")
        if self._console.is_terminal:
            self._live.start()
        else:
            threading.Thread(target=self._tick, daemon=True).start()

    def stage(self, name: str) -> None:
        self._stage = name
        if not self._console.is_terminal:
            self._say(self._line())

    def event(self, event: Event) -> None:
        self._say(f"  {event.kind}: {' '.join(event.detail.split())[:100]}")

    def notice(self, notice: Notice) -> None:
        self._say(f"  {notice.kind}: {notice.detail}")

    def _line(self) -> str:
        if (budget := self._budget) is None:
            return self._stage
        line = f"{self._stage}: {spending(budget.calls, budget.tokens, budget.cost, budget.seconds)}"
        if self._most_calls and _CALLS_TO_JUDGE_PACE <= budget.calls <= self._most_calls:
            line += f"; at most {(self._most_calls / budget.calls - 1) * budget.seconds / 60:.1f} min left"
        return line

    def _render(self) -> Spinner:
        self._spinner.update(text=plain(self._line()))
        return self._spinner

    def _tick(self) -> None:
        while not self._done.wait(_SECONDS_BETWEEN_LINES):
            self._say(self._line())

    def _say(self, line: str) -> None:
        self._console.print(plain(line, "dim"))
