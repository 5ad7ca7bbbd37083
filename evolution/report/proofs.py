"""Searches, verifications, benchmarks and comparisons in the terminal."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.text import Text

from evolution.prover.results import Step, Verification
from evolution.report.text import amount, plain, points, share, span, spending, status, table

if TYPE_CHECKING:
    from evolution.pipeline.comparing import Comparison
    from evolution.store.bench import Bench
    from evolution.store.results import Solved

VOUCHERS = {"exact": "exact check", "model": "the model", None: ""}


def solved_view(solved: "Solved") -> Iterator[RenderableType]:
    yield table(("Role", "Prompts", ""), ((role, h[:12], solved.sources[role]) for role, h in solved.prompts.items()))
    yield ""
    if solved.steps:
        yield _steps(solved.steps)
        yield ""
    for heading, lines in dict(solved.autopsy or ()).items():
        yield plain(f"What {heading if heading != 'tried' else 'was tried'}: {'; '.join(lines) or 'nothing'}")
    usage = solved.usage
    yield f"Run {solved.run} spent {spending(usage.calls, usage.tokens, usage.cost, usage.seconds)}."
    if solved.answer is not None:
        yield plain(f"Answer: {solved.answer}", "bold")
    yield Text.assemble("Outcome: ", status(solved.outcome), plain(f". {solved.reason}" if solved.reason else ""))


def verified_view(ids: Sequence[str], results: Sequence[Verification]) -> Iterator[RenderableType]:
    if len(results) == 1:
        yield _steps(results[0].steps)
    for id, result in zip(ids, results, strict=True):
        place = "" if result.first_error is None else f" at step {result.first_error + 1}"
        yield Text.assemble(plain(f"{id}: "), status(result.outcome), plain(f"{place}. {result.reason}".rstrip()))


def bench_view(bench: "Bench") -> Iterator[RenderableType]:
    yield plain(f"Run {bench.run}: {bench.preset.search} search on {bench.model}", "bold")
    rates = [
        (name.replace("_", " "), f"{rate.count}/{rate.total}", share(rate.count / rate.total, rate.total))
        for name, rate in bench.rates.items()
        if rate.total
    ]
    totals = [(name.replace("_", " "), amount(value), "") for name, value in bench.totals.items()]
    yield table(("Measure", "Count", "Rate (95% interval)"), [*rates, *totals])
    yield f"Data {bench.data_hash[:12]}, scoring {bench.scoring[:12]}."


def comparison_view(comparison: "Comparison") -> Iterator[RenderableType]:
    items, means = comparison.items, (comparison.baseline, comparison.candidate)
    rows = [("score", *(share(mean, items) for mean in means))]
    for name in comparison.totals[0] if comparison.totals else ():
        rows.append((name.replace("_", " "), *(amount(side[name]) for side in comparison.totals)))
    yield table((f"{items:,} items", "Baseline", "Candidate"), rows)
    yield ""
    yield f"Difference: {points(comparison.difference)} points ({span(comparison.interval)})."
    for label, ids in (("Better", comparison.gained), ("Worse", comparison.lost)):
        yield plain(f"{label} on {len(ids):,}: {', '.join(ids[:8])}{', ...' * (len(ids) > 8)}".rstrip(": "))
    more = f" About {comparison.items_needed:,} more would settle it." if comparison.items_needed else ""
    yield Text.assemble("Verdict: ", status(comparison.verdict), f", after {comparison.items_used:,} items.{more}")


def _steps(steps: Sequence[Step]) -> RenderableType:
    rows = [
        (str(number), step.text, status(step.status), VOUCHERS[step.voucher], step.detail * (step.status == "gap"))
        for number, step in enumerate(steps, 1)
    ]
    return table(("", "Step", "Status", "Says", ""), rows)
