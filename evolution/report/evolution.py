"""An evolution in the terminal: what changed, what it scored, each check, and the verdict."""

import difflib
from collections.abc import Iterator
from typing import Any

from rich.console import RenderableType
from rich.text import Text

from evolution.gate.guards import Check
from evolution.optimize.objective import Task
from evolution.pipeline.planning import Forecast
from evolution.report.text import plain, points, share, span, spending, status, table
from evolution.store.manifest import Manifest

_DIFF_STYLES = {"+": "green", "-": "red", "@": "dim"}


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
    yield plain(f"Run {manifest.run}: {manifest.name} ({manifest.domain}) on {manifest.gated_on.name}", "bold")
    yield ""
    before, after = manifest.baseline.text.splitlines(), manifest.candidate.text.splitlines()
    for line in difflib.unified_diff(before, after, "baseline", "candidate", lineterm="", n=2):
        yield plain(line, _DIFF_STYLES.get(line[:1], ""))
    for note in manifest.optimizer.notes:
        yield plain(note, "dim")
    yield ""
    if manifest.scores and (decision := manifest.decision):
        items = decision.items_used
        for side, mean in zip(("Baseline ", "Candidate"), manifest.scores, strict=True):
            yield f"{side}  {share(mean, items)} of {items} holdout items"
        yield f"Gain       {points(decision.difference)} points ({span(decision.interval)}), attempt {manifest.attempt}"
        yield ""
    yield table(("Check", "", "Value", "Limit", "Interval", ""), map(_row, manifest.checks))
    yield ""
    usage = manifest.usage
    yield f"Spent {spending(usage.calls, usage.tokens, usage.cost, usage.seconds)}; {usage.reused:,} replies reused."
    if manifest.stopped:
        yield plain(manifest.stopped)
    yield Text.assemble("Verdict: ", status(manifest.verdict))


def flipped(manifest: Manifest, tasks: dict[str, Task]) -> RenderableType:
    rows = [
        (pair.id, f"{pair.baseline.score:g}", f"{pair.candidate.score:g}", tasks[pair.id].problem)
        for pair in manifest.pairs
        if pair.id in tasks
    ]
    return table(("Item", "Baseline", "Candidate", "Problem"), rows)


def forecast_view(forecast: Forecast) -> Iterator[RenderableType]:
    plan, gain = forecast.plan, forecast.detectable_gain
    yield f"The {forecast.role}: optimizer {plan.optimizer} with {plan.calls} calls, at {plan.effort} effort."
    yield f"Gate: attempt {forecast.attempt}, on up to {forecast.holdout} holdout items."
    yield f"Expect up to about {spending(forecast.calls, forecast.tokens, forecast.cost, 60 * forecast.minutes)}."
    if gain is None:
        yield "The holdout is too small to show any gain reliably. Give it more items."
    else:
        yield f"The smallest gain that it detects four times in five is {100 * gain:.0f} points."


def _row(check: Check) -> tuple[str | Text, ...]:
    def number(value: float | None) -> str:
        if value is None:
            return ""
        return f"{value:.2f}×" if "tokens" in check.name else points(value) if check.interval else f"{value:g}"

    interval = " to ".join(map(number, check.interval or ()))
    return check.name, status(check.status), number(check.value), number(check.limit), interval, check.detail
