"""A job as it goes: its stage, its spending, the time left, and the proof so far."""

from collections import Counter
from collections.abc import Callable, Sequence

from rich.console import Group, RenderableType
from rich.spinner import Spinner
from rich.text import Text
from rich.tree import Tree

from evolution.models.budget import Budget
from evolution.models.events import Notice
from evolution.pipeline.watcher import Watcher
from evolution.prover.results import Event, Step
from evolution.report.text import plain, spending, status

_CALLS_TO_JUDGE_PACE = 5
_NOTICES_OF_A_KIND = 5
"""Later ones are only counted: a throttled run may have thousands."""
_DEEPEST = 6
_LONGEST_DETAIL = 160


class Tracker(Watcher):
    """Keeps what a display needs. `say` gets each line that is worth keeping."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self.run: str | None = None
        self._say = say
        self._spinner = Spinner("dots")
        self._budget: Budget | None = None
        self._most_calls: int | None = None
        self._stage = "starting"
        self._steps: Sequence[Step] = ()
        self._notices: Counter[str] = Counter()

    def started(self, run: str, budget: Budget, most_calls: int | None) -> None:
        self.run, self._budget, self._most_calls = run, budget, most_calls
        self._say(f"Run {run}")

    def stage(self, name: str) -> None:
        self._stage = name

    def proof(self, steps: Sequence[Step]) -> None:
        self._steps = steps

    def event(self, event: Event) -> None:
        self._say(f"  {event.kind}: {_brief(event.detail)}")

    def notice(self, notice: Notice) -> None:
        self._notices[notice.kind] += 1
        if self._notices[notice.kind] <= _NOTICES_OF_A_KIND:
            self._say(f"  {notice.kind}: {notice.detail}")

    def line(self) -> str:
        if (budget := self._budget) is None:
            return self._stage
        parts = [f"{self._stage}: {spending(budget.calls, budget.tokens, budget.cost, budget.seconds)}"]
        if self._most_calls and _CALLS_TO_JUDGE_PACE <= budget.calls <= self._most_calls:
            parts.append(f"at most {(self._most_calls / budget.calls - 1) * budget.seconds / 60:.1f} min left")
        counts = self._notices.copy().items()
        return "; ".join([*parts, *(f"{kind} ×{count:,}" for kind, count in counts if count > _NOTICES_OF_A_KIND)])

    def view(self) -> RenderableType:
        self._spinner.update(text=plain(self.line()))
        return Group(self._spinner, proof_tree(self._steps)) if self._steps else self._spinner


def proof_tree(steps: Sequence[Step]) -> Tree:
    """Each step hangs from the latest that it rests on. A long chain stops nesting, so that its text still fits."""
    root = Tree(Text("the problem", "dim"), guide_style="dim")
    hooks: list[tuple[Tree, int]] = []
    for number, step in enumerate(steps, 1):
        parent, depth = hooks[max(step.premises)] if step.premises else (root, 0)
        label = Text.assemble(f"{number} ", status(step.status), plain(f" {_brief(step.text)}"))
        label.no_wrap, label.overflow = True, "ellipsis"
        node = parent.add(label)
        hooks.append((node, depth + 1) if depth < _DEEPEST else (parent, depth))
    return root


def _brief(text: str) -> str:
    return " ".join(text.split())[:_LONGEST_DETAIL]
