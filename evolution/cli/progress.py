"""Progress on standard error: a live display in a terminal, and plain lines when piped."""

import sys
import threading
from typing import Self

from rich.console import Console
from rich.live import Live

from evolution.models.budget import Budget
from evolution.report.progress import Tracker
from evolution.report.text import plain

_SECONDS_BETWEEN_LINES = 30


class Progress(Tracker):
    def __init__(self) -> None:
        console = self._console = Console(file=sys.stderr)
        super().__init__(lambda line: console.print(plain(line, "dim"), soft_wrap=True))
        self._done = threading.Event()
        self._live = Live(console=console, get_renderable=self.view, transient=True, refresh_per_second=4)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._live.stop()

    def started(self, run: str, budget: Budget, most_calls: int | None) -> None:
        super().started(run, budget, most_calls)
        if self._console.is_interactive:
            self._live.start()
        else:
            threading.Thread(target=self._tick, daemon=True).start()

    def stage(self, name: str) -> None:
        super().stage(name)
        if not self._console.is_interactive:
            self._say(self.line())

    def _tick(self) -> None:
        while not self._done.wait(_SECONDS_BETWEEN_LINES):
            self._say(self.line())
