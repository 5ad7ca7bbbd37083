"""A question that the reviewer must answer, and work that must not freeze the screen."""

import asyncio
from collections.abc import Callable
from typing import ClassVar, TypeVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import ModalScreen
from textual.widgets import Static

from evolution.errors import EvolutionError
from evolution.models.detached import detached
from evolution.report.text import inert

T = TypeVar("T")


class Question(ModalScreen[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [("y", "dismiss(True)", "Yes"), ("n,escape", "dismiss(False)", "No")]

    def __init__(self, *lines: RenderableType) -> None:
        super().__init__()
        self._lines = lines

    def compose(self) -> ComposeResult:
        yield Static(Group(*self._lines, Text.from_markup("\n[bold]y[/] yes   [bold]n[/] no")))


async def aside(job: Callable[[], T]) -> T:
    """Run a job on a thread that does not outlive the screen. The journal keeps what it had paid for."""
    return await asyncio.wrap_future(detached(job))


def explained(error: Exception) -> str:
    cause = str(error) if isinstance(error, EvolutionError) else repr(error)
    return inert("\n".join([cause, *getattr(error, "__notes__", ())]))
