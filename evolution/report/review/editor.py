"""Change a candidate by hand, and send it through the gate."""

from collections import deque
from pathlib import Path
from typing import ClassVar

from rich.console import Group
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer, Static, TabbedContent, TabPane, TextArea

from evolution.pipeline.editing import Edit
from evolution.report.evolution import forecast_view
from evolution.report.progress import Tracker
from evolution.report.review.dialogs import Question, aside, explained
from evolution.report.text import inert, plain

_SECONDS_BETWEEN_SAVES = 1


class Editor(Screen[Path | None]):
    """Ends with the folder of the new run, if there is one."""

    AUTO_FOCUS = "TextArea"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "gate", "Send to the gate"),
        Binding("ctrl+n", "next", "Next text"),
        Binding("ctrl+r", "restore", "Restore this text"),
        Binding("escape", "leave", "Back, keeping the draft"),
    ]

    def __init__(self, edit: Edit) -> None:
        super().__init__()
        self.edit = edit
        self.tracker: Tracker | None = None
        """Set while the edit is on its way through the gate."""
        self._news: deque[str] = deque(maxlen=4)
        self._status = Static(id="status")
        self._areas = {name: TextArea(_typeable(text), name=name) for name, text in edit.texts.items()}

    def compose(self) -> ComposeResult:
        with TabbedContent():
            for name, area in self._areas.items():
                yield TabPane(Content(inert(name)), area)
        yield self._status
        yield Footer()

    def on_mount(self) -> None:
        resumed = "This is your earlier draft. " * (self.edit.texts != self.edit.original)
        self._status.update(plain(f"{resumed}Changes are kept in {self.edit.folder.path}.", "dim"))
        self.set_interval(_SECONDS_BETWEEN_SAVES, self._save)
        self.set_interval(0.1, self._show_progress)

    def on_text_area_changed(self, changed: TextArea.Changed) -> None:
        self.edit.texts[changed.text_area.name or ""] = changed.text_area.text

    def on_unmount(self) -> None:
        self._save()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.tracker is None

    def action_leave(self) -> None:
        if self._save():
            self.dismiss()

    def action_next(self) -> None:
        areas = list(self._areas.values())
        areas[(areas.index(self._current()) + 1) % len(areas)].focus()

    def action_restore(self) -> None:
        """As an edit, so that it can be undone."""
        area = self._current()
        area.replace(_typeable(self.edit.original[area.name or ""]), area.document.start, area.document.end)

    @work
    async def action_gate(self) -> None:
        tracker = Tracker(self._news.append)
        self._hold(tracker)
        try:
            self.edit.save()
            file = self.edit.export()
            tracker.stage("working out the cost")
            forecast = await aside(lambda: self.edit.forecast(file))
            lines = map(plain, [f"Gate this candidate on {self.edit.model}?\n", *forecast_view(forecast)])
            tracker.stage("waiting for your answer")
            if await self.app.push_screen_wait(Question(*lines)):
                tracker.stage("starting")
                evolution = await aside(lambda: self.edit.gate(file, tracker))
                self.dismiss(evolution.folder)
            self._status.update(plain("Nothing was sent.", "dim"))
        except Exception as error:  # Whatever went wrong, the screen and the edit outlive it.
            self._status.update(Group(plain(explained(error), "red"), plain("Your edit is as you left it.", "dim")))
        self._hold(None)

    def _hold(self, tracker: Tracker | None) -> None:
        self.tracker = tracker
        self._news.clear()
        for area in self._areas.values():
            area.read_only = tracker is not None
        self.refresh_bindings()

    def _current(self) -> TextArea:
        return (self.query_one(TabbedContent).active_pane or self).query_one(TextArea)

    def _show_progress(self) -> None:
        if self.tracker:
            self._status.update(Group(*(plain(line, "dim") for line in self._news.copy()), self.tracker.view()))

    def _save(self) -> bool:
        try:
            self.edit.save()
        except OSError as error:
            self._status.update(plain(f"The draft cannot be saved: {error}. Free some space, or copy it.", "red"))
            return False
        return True


def _typeable(text: str) -> str:
    """The text area would hand control characters to the terminal."""
    return inert(text.replace("\r\n", "\n"))
