"""An evolution in words, which the page, the terminal and the summaries for CI share."""

from typing import NamedTuple

from evolution.gate.guards import Check
from evolution.report.text import counted, points, share, span, spending
from evolution.store.manifest import Manifest


class CheckRow(NamedTuple):
    name: str
    status: str
    value: str
    limit: str
    interval: str
    detail: str


def subject(manifest: Manifest) -> str:
    return f"{manifest.name} ({manifest.domain if manifest.kind == 'role' else manifest.kind})"


def why(manifest: Manifest) -> str:
    """What the verdict rests on. It names no holdout item."""
    failed, open_ = (
        ", ".join(check.name for check in manifest.checks if check.status == status) for status in ("fail", "unsettled")
    )
    if manifest.candidate == manifest.baseline:
        return " ".join(filter(None, ["No candidate did better than the baseline.", manifest.stopped]))
    sentences = []
    if (decision := manifest.decision) and (scores := manifest.scores):
        ending = {
            "promote": f"The gain is more than chance, at a {decision.alpha:.2%} risk of promoting noise.",
            "reject": f"That makes a gain of {100 * decision.min_gain:g} points unlikely.",
            "inconclusive": "That could still be chance." + more_items(decision.items_needed),
        }
        items = counted(decision.items_used, "holdout item")
        sentences += [f"On {items} the score went from {scores[0]:.1%} to {scores[1]:.1%}.", ending[decision.verdict]]
    if manifest.verdict == "promote":
        sentences.append("Every check passed.")
    elif (names := failed or open_) != "gain" or not decision:
        sentences.append(f"{'Checks that failed' if failed else 'Checks still open'}: {names}.")
    return " ".join(filter(None, [*sentences, manifest.stopped]))


def more_items(needed: int | None) -> str:
    return f" About {needed:,} more would settle it." if needed else ""


def figures(manifest: Manifest) -> list[tuple[str, str]]:
    """Each score with its interval. There are none if the candidate never met the holdout."""
    if not (decision := manifest.decision) or not (scores := manifest.scores):
        return []
    return [
        ("Baseline", share(scores[0], decision.items_used)),
        ("Candidate", share(scores[1], decision.items_used)),
        ("Gain", f"{points(decision.difference)} points ({span(decision.interval)})"),
    ]


def spent(manifest: Manifest) -> str:
    usage = manifest.usage
    return f"Spent {spending(usage.calls, usage.tokens, usage.cost, usage.seconds)}; {usage.reused:,} replies reused."


def check_row(check: Check) -> CheckRow:
    def number(value: float | None) -> str:
        if value is None:
            return ""
        return f"{value:.2f}×" if "tokens" in check.name else points(value) if check.interval else f"{value:g}"

    interval = " to ".join(map(number, check.interval or ()))
    return CheckRow(check.name, check.status, number(check.value), number(check.limit), interval, check.detail)
