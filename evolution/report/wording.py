"""An evolution in words, which the page, the terminal and the summaries for CI share."""

import shlex
from typing import NamedTuple

from evolution.gate.guards import Check
from evolution.gate.sequential import Decision
from evolution.models.journal import Usage
from evolution.report.text import around, counted, percents, points, span, spending
from evolution.store.manifest import Manifest


class Figure(NamedTuple):
    name: str
    value: str
    interval: str = ""

    def __str__(self) -> str:
        return f"{self.value} ({self.interval})" if self.interval else self.value


class CheckRow(NamedTuple):
    name: str
    status: str
    value: str
    limit: str
    interval: str
    detail: str


def subject(manifest: Manifest) -> str:
    return f"{manifest.name} ({manifest.domain if manifest.kind == 'role' else manifest.kind})"


def replay(manifest: Manifest) -> str:
    """A run's folder does not hold the user's own program, so the command cannot repeat it."""
    if manifest.kind == "program":
        return f"replay_program({manifest.run!r}, program, examples, metric)"
    return shlex.join(["evolve", "replay", manifest.run])


def why(manifest: Manifest) -> str:
    """What the verdict rests on. It names no holdout item."""
    failed, open_ = (
        ", ".join(check.name for check in manifest.checks if check.status == status) for status in ("fail", "unsettled")
    )
    if manifest.candidate == manifest.baseline and (manifest.stopped or manifest.optimizer.calls):
        return " ".join(filter(None, ["No candidate did better than the baseline.", manifest.stopped]))
    sentences = []
    if (decision := manifest.decision) and (scores := manifest.scores):
        items = counted(decision.items_used, "holdout item")
        sentences += [f"On {items} the score went from {scores[0]:.1%} to {scores[1]:.1%}.", meaning(decision)]
    if manifest.verdict == "promote":
        sentences.append("Every check passed.")
    elif (names := failed or open_) != "gain" or not decision:
        sentences.append(f"{'Checks that failed' if failed else 'Checks still open'}: {names}.")
    return " ".join(filter(None, [*sentences, manifest.stopped]))


def meaning(decision: Decision) -> str:
    if decision.verdict == "promote":
        return f"The gain is more than chance, at a {decision.alpha:.2%} risk of promoting noise."
    if decision.verdict == "reject":
        return f"The test judged a gain of {100 * decision.min_gain:g} points unlikely at item {decision.items_used:,}."
    more = f" About {counted(decision.items_needed, 'more item')} would settle it." if decision.items_needed else ""
    return f"That is too little evidence either way.{more}"


def figures(manifest: Manifest) -> list[Figure]:
    """There are none if the candidate never met the holdout."""
    if not (decision := manifest.decision) or not (scores := manifest.scores):
        return []
    return paired_figures(scores, decision.items_used, decision.difference, decision.interval)


def paired_figures(means: tuple[float, float], items: int, gain: float, interval: tuple[float, float]) -> list[Figure]:
    return [
        *(
            Figure(name, f"{mean:.1%}", percents(around(mean, items)))
            for name, mean in zip(("Baseline", "Candidate"), means, strict=True)
        ),
        Figure("Gain", f"{points(gain)} points", span(interval)),
    ]


def spent(usage: Usage) -> str:
    return f"Spent {spending(usage.calls, usage.tokens, usage.cost, usage.seconds)}; {usage.reused:,} reused."


def _measured(check: Check) -> bool:
    """False for a rule that found no fault, whose zeros would say nothing."""
    return bool(check.interval or check.value or check.limit)


def check_row(check: Check) -> CheckRow:
    def number(value: float | None) -> str:
        if value is None or not _measured(check):
            return ""
        if "tokens" in check.name:
            return f"{value:.2f}×"
        return points(value) if check.interval and value else f"{value:,g}"

    interval = " to ".join(map(number, check.interval or ()))
    return CheckRow(check.name, check.status, number(check.value), number(check.limit), interval, check.detail)
