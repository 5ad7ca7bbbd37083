"""The list of runs, the one that is chosen, and the keys that act on it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from rich.console import Group, RenderableType
from textual import work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.screen import Screen
from textual.widgets import Footer, OptionList, Static, TabbedContent, TabPane

from evolution.errors import EvolutionError
from evolution.pipeline import reviewing, shipping
from evolution.pipeline.editing import Edit
from evolution.pipeline.reporting import Flip, disclose_flips, flipped
from evolution.report import wording
from evolution.report.registry import shipped
from evolution.report.review import views
from evolution.report.review.dialogs import Question, aside, explained
from evolution.report.review.editor import Editor
from evolution.report.text import inert, plain
from evolution.store.manifest import Manifest
from evolution.store.runs import MANIFEST, RunFolder

_TABS = {"verdict": "Verdict", "change": "Change", "items": "Flipped items"}


@dataclass
class Listed:
    folder: RunFolder
    manifest: Manifest
    shown: list[Flip] | None = None


class Runs(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "turn(1)", "View", key_display="←→", priority=True),
        Binding("left", "turn(-1)", show=False, priority=True),
        Binding("pagedown,space", "scroll(1)", "Scroll", key_display="space", priority=True),
        Binding("pageup,b", "scroll(-1)", show=False, priority=True),
        Binding("s", "disclose", "Show items"),
        Binding("e", "edit", "Edit"),
        Binding("p", "promote", "Promote"),
        Binding("r", "roll_back", "Roll back"),
        Binding("q", "app.quit", "Quit"),
    ]

    def __init__(self, home: Path, runs: list[Listed]) -> None:
        super().__init__()
        self._home, self._runs = home, runs
        self._active: set[str] = set()
        self._list = OptionList()

    @property
    def chosen(self) -> Listed:
        return self._runs[self._list.highlighted or 0]

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield self._list
            with TabbedContent():
                for id, title in _TABS.items():
                    yield TabPane(title, VerticalScroll(Static()), id=id)
        yield Footer()

    def on_mount(self) -> None:
        self._relist(0)

    def on_option_list_option_highlighted(self) -> None:
        run = self.chosen
        self._fill("verdict", views.verdict(run.manifest))
        self._fill("change", views.change(run.manifest))
        self._fill("items", views.items(run.manifest, run.shown))
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        """A key that does not apply to the chosen run is greyed out."""
        manifest = self.chosen.manifest
        applies = {
            "disclose": self.chosen.shown is None and bool(flipped(manifest)),
            "promote": manifest.verdict == "promote" and manifest.run not in self._active,
            "roll_back": manifest.run in self._active,
        }
        return applies.get(action, True) or None

    def action_turn(self, step: int) -> None:
        tabs, ids = self.query_one(TabbedContent), list(_TABS)
        self._list.focus()
        tabs.active = ids[(ids.index(tabs.active) + step) % len(ids)]

    def action_scroll(self, pages: int) -> None:
        pane = self.query_one(f"#{self.query_one(TabbedContent).active} VerticalScroll")
        pane.scroll_relative(y=pages * (pane.size.height - 2), animate=False)

    def action_disclose(self) -> None:
        """From another view the key only turns to the one that says what showing the items costs."""
        tabs, run = self.query_one(TabbedContent), self.chosen
        if tabs.active != "items":
            tabs.active = "items"
            return
        try:
            run.shown = disclose_flips(self._home, run.folder, run.manifest)
        except EvolutionError as error:
            self._complain(error)
        self.on_option_list_option_highlighted()

    @work
    async def action_edit(self) -> None:
        try:
            edit = Edit(self._home, self.chosen.folder, self.chosen.manifest)
            if path := await self.app.push_screen_wait(Editor(edit)):
                folder = RunFolder(path)
                self._runs.insert(0, Listed(folder, folder.read(MANIFEST, Manifest)))
                self.query_one(TabbedContent).active = "verdict"
                self._relist(0)
        except EvolutionError as error:
            self._complain(error)

    def action_promote(self) -> None:
        run = self.chosen
        try:
            repo, subject = reviewing.destination(run.folder), wording.subject(run.manifest)
        except EvolutionError as error:
            self._complain(error)
            return
        deed = f"write its {subject} into {repo}" if repo else f"make its {subject} active"
        question = f"Replay run {run.manifest.run}, and {deed}?"
        self._act(question, lambda: shipped(shipping.promote(self._home, run.folder))[1])

    def action_roll_back(self) -> None:
        manifest = self.chosen.manifest
        question = f"Return the {wording.subject(manifest)} to what it was before run {manifest.run}?"
        self._act(question, lambda: shipped(reviewing.roll_back(self._home, manifest))[1])

    @work
    async def _act(self, question: str, act: Callable[[], str]) -> None:
        if not await self.app.push_screen_wait(Question(plain(question))):
            return
        tabs = self.query_one(TabbedContent)
        tabs.loading = True
        try:
            self.notify(inert(await aside(act)), markup=False)
        except (EvolutionError, OSError) as error:
            self._complain(error)
        tabs.loading = False
        self._relist(self._list.highlighted or 0)

    def _relist(self, place: int) -> None:
        self._active = reviewing.in_use(self._home)
        labels = (views.label(run.manifest, active=run.manifest.run in self._active) for run in self._runs)
        self._list.set_options(part for label in labels for part in (label, None))
        self._list.highlighted = place

    def _fill(self, tab: str, view: Iterable[RenderableType]) -> None:
        pane = self.query_one(f"#{tab} VerticalScroll")
        pane.query_one(Static).update(Group(*view))
        pane.scroll_home(animate=False)

    def _complain(self, error: Exception) -> None:
        self.notify(explained(error), severity="error", markup=False, timeout=15)


class Review(App[None]):
    ENABLE_COMMAND_PALETTE = False
    CSS = """
    OptionList, OptionList:focus { width: 27; height: 1fr; border: none; border-right: vkey $panel-lighten-2; }
    OptionList > .option-list--option-highlighted { background: $primary 30%; color: $foreground; text-style: none; }
    TabbedContent { width: 1fr; height: 1fr; }
    TabPane { height: 1fr; }
    VerticalScroll { padding: 0 1 0 2; }
    #status { padding: 0 1; }
    Question { align: center middle; }
    Question > Static { width: 76; max-width: 100%; padding: 1 2; border: round $primary; background: $surface; }
    """

    def __init__(self, home: Path, runs: list[Listed]) -> None:
        super().__init__()
        self._runs = Runs(home, runs)
        self.interrupted: str | None = None
        """The run that was at the gate when the reviewer left."""

    def get_default_screen(self) -> Screen[None]:
        return self._runs

    @work(exclusive=True)
    async def action_quit(self) -> None:  # type: ignore[override]
        trackers = (screen.tracker for screen in self.screen_stack if isinstance(screen, Editor))
        run = next((tracker.run for tracker in trackers if tracker), None)
        if run is None or await self.push_screen_wait(Question(plain(f"Stop run {run}? It can be resumed."))):
            self.interrupted = run
            self.exit()
