"""An evolution in the terminal: what changed, what it scored, each check, and the verdict."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from rich.console import RenderableType
from rich.text import Text

from evolution.report import diffs, wording
from evolution.report.text import plain, spending, status, table
from evolution.store.manifest import Manifest

if TYPE_CHECKING:
    from evolution.pipeline.planning import Forecast

_LINE_STYLES = {"added": "green", "removed": "red", "skipped": "dim"}
_WORD_STYLES = _LINE_STYLES | {"removed": "red strike"}


def summary(manifest: Manifest) -> dict[str, Any]:
    decision, scores = manifest.decision, manifest.scores or (None, None)
    return {
        "run": manifest.run,
        "kind": manifest.kind,
        "role" if manifest.kind == "role" else "name": manifest.name,
        "verdict": manifest.verdict,
        "optimizer": manifest.optimizer.name,
        "baseline": scores[0],
        "candidate": scores[1],
        "difference": decision and decision.difference,
        "interval": decision and decision.interval,
        "items": decision.items_used if decision else 0,
        "items_needed": decision and decision.items_needed,
        "checks": manifest.checks,
        "notes": manifest.optimizer.notes,
        "stopped": manifest.stopped,
        "hashes": manifest.hashes,
        "usage": manifest.usage,
    }


def view(manifest: Manifest) -> Iterator[RenderableType]:
    yield plain(f"Run {manifest.run}: {wording.subject(manifest)} on {manifest.gated_on.name}", "bold")
    yield ""
    for texts in diffs.changed(manifest):
        yield from diff_view(diffs.by_line(*texts))
    for note in manifest.optimizer.notes:
        yield plain(note, "dim")
    if figures := wording.figures(manifest):
        yield "\n".join(f"{figure.name:<11}{figure}" for figure in figures) + f", attempt {manifest.attempt}\n"
    rows = ((row.name, status(row.status), *row[2:]) for row in map(wording.check_row, manifest.checks))
    yield table(("Check", "", "Value", "Limit", "Interval", ""), rows)
    yield ""
    yield wording.spent(manifest.usage)
    yield Text.assemble("Verdict: ", status(manifest.verdict), plain(f". {wording.why(manifest)}"))


def diff_view(diff: diffs.Diff) -> Iterator[RenderableType]:
    yield Text.assemble(plain(diff.name, "bold"), (f"  {diff.counts}", "dim"))
    styles = _LINE_STYLES if diff.unit == "line" else _WORD_STYLES
    pieces = (plain(piece.text, styles.get(piece.mark, "")) for piece in diff.pieces)
    yield Text("\n" * (diff.unit == "line")).join(pieces)
    yield ""


def forecast_view(forecast: "Forecast") -> Iterator[str]:
    plan, gain = forecast.plan, forecast.detectable_gain
    source = "your candidate" if plan.optimizer == "none" else f"optimizer {plan.optimizer} with {plan.calls} calls"
    yield f"The {forecast.role}: {source}, at {plan.effort} effort."
    yield f"Gate: attempt {forecast.attempt}, on up to {forecast.holdout} holdout items."
    yield f"Expect up to about {spending(forecast.calls, forecast.tokens, forecast.cost, 60 * forecast.minutes)}."
    if gain is None:
        yield "The holdout is too small to show any gain reliably. Give it more items."
    else:
        yield f"The smallest gain that it detects four times in five is {100 * gain:.0f} points."
