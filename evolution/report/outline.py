"""Any result in one shape, from which the top of its page and its summaries for CI are written."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rich.text import Text

from evolution.pipeline.comparing import Comparison
from evolution.pipeline.reporting import Finished, SolveRun, VerifyRun
from evolution.prover.results import Verification
from evolution.report import wording
from evolution.report.proofs import VOUCHERS
from evolution.report.text import amount, counted, percents, plain, status
from evolution.report.wording import Figure
from evolution.store.bench import Bench, Item
from evolution.store.manifest import Manifest

Reported = Finished | Comparison


class Case(NamedTuple):
    """One thing that CI sees pass or fail."""

    name: str
    status: str
    detail: str


@dataclass(frozen=True)
class Outline:
    """It holds no holdout item, so it can be shown to anyone."""

    verdict: str
    subject: str
    why: str
    figures: Sequence[Figure]
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    cases: Sequence[Case]
    origin: str
    """Which run and model gave it, and for how much."""


def outline(result: Reported) -> Outline:
    match result:
        case Manifest():
            return _evolution(result)
        case SolveRun():
            return _search(result)
        case VerifyRun():
            return _verification(result)
        case Bench():
            return _bench(result)
        case Comparison():
            return _comparison(result)


def outline_view(gist: Outline) -> Iterator[Text]:
    yield Text.assemble(status(gist.verdict), plain(f": {gist.subject}", "bold"))
    yield plain(gist.why)
    yield from (plain(f"  {figure.name}: {figure}") for figure in gist.figures)


def finding(result: Verification) -> str:
    label = "The first wrong step" if result.outcome == "flawed" else "The suspect step"
    place = "" if result.first_error is None else f"{label} is number {result.first_error + 1}. "
    return f"{place}{result.reason}".strip()


def _evolution(manifest: Manifest) -> Outline:
    rows = [wording.check_row(check) for check in manifest.checks]
    cases = []
    for row in rows:
        parts = {"value ": row.value, "interval ": row.interval, "limit ": row.limit, "": row.detail}
        cases.append(Case(row.name, row.status, "; ".join(label + part for label, part in parts.items() if part)))
    return Outline(
        verdict=manifest.verdict,
        subject=wording.subject(manifest),
        why=wording.why(manifest),
        figures=wording.figures(manifest),
        headers=("Check", "Result", "Value", "Limit", "Interval", "Detail"),
        rows=rows,
        cases=cases,
        origin=f"Run {manifest.run} on {manifest.gated_on.name}. {wording.spent(manifest.usage)}",
    )


def _search(run: SolveRun) -> Outline:
    spec, result = run.spec, run.result
    vouchers = Counter(str(step.voucher) for step in result.steps if step.status == "anchor")
    held = [
        f"{who} for {vouchers[voucher]} of {counted(len(result.steps), 'step')}."
        for voucher, who in (("exact", "Exact checks vouch"), ("model", "The model vouches"))
        if voucher in vouchers
    ]
    why = " ".join([result.reason, *held]).strip()
    return Outline(
        verdict=result.outcome,
        subject=f"{spec.preset.search} search",
        why=why,
        figures=[
            *([] if result.answer is None else [Figure("Answer", result.answer)]),
            Figure("Bridges", amount(result.bridges)),
            Figure("Gaps filled", amount(result.gaps_filled)),
        ],
        headers=("Step", "Status", "Says", "Text"),
        rows=[(str(n), step.status, VOUCHERS[step.voucher], step.text) for n, step in enumerate(result.steps, 1)],
        cases=[Case("proof", result.outcome, why)],
        origin=f"Run {spec.id} on {spec.models['task'].name}. {wording.spent(result.usage)}",
    )


def _verification(run: VerifyRun) -> Outline:
    cases = [Case(solution.id, result.outcome, finding(result)) for solution, result in run.solutions]
    counts = Counter(case.status for case in cases)
    worst = "flawed" if counts["flawed"] else "unverified" if counts["unverified"] else "verified"
    return Outline(
        verdict=worst,
        subject=counted(len(cases), "written solution"),
        why=cases[0].detail or "Every step holds."
        if len(cases) == 1
        else f"{counts[worst]:,} of {len(cases):,} solutions {'is' if counts[worst] == 1 else 'are'} {worst}.",
        figures=[Figure(name.capitalize(), amount(counts[name])) for name in ("verified", "flawed", "unverified")],
        headers=("Solution", "Outcome", "Why"),
        rows=sorted(cases, key=lambda case: case.status == "verified"),
        cases=cases,
        origin=f"Run {run.spec.id} on {run.spec.models['judge'].name}. {wording.spent(run.result.usage)}",
    )


def _bench(bench: Bench) -> Outline:
    solved, total, totals = sum(item.grade.solved for item in bench.items), len(bench.items), bench.totals
    wrong = sum(item.grade.false_accept for item in bench.items)
    return Outline(
        verdict=f"{solved:,} of {total:,} solved",
        subject=f"benchmark of {bench.preset.search} search",
        why=f"The search accepted {counted(wrong, 'wrong result') if wrong else 'no wrong result'}.",
        figures=[Figure(name.replace("_", " ").capitalize(), amount(value)) for name, value in totals.items()],
        headers=("Measure", "Count", "Rate", "95% interval"),
        rows=[
            (name.replace("_", " "), f"{r.count}/{r.total}", f"{r.count / r.total:.1%}", percents(r.interval))
            for name, r in bench.rates.items()
            if r.total
        ],
        cases=[_problem(item) for item in bench.items],
        origin=f"Run {bench.run} on {bench.model}. Data {bench.data_hash[:12]}, scoring {bench.scoring[:12]}.",
    )


def _problem(item: Item) -> Case:
    grade = "solved" if item.grade.solved else "false accept" if item.grade.false_accept else "missed"
    return Case(item.id, grade, f"{item.result.outcome} after {counted(item.grade.tokens, 'token')}")


def _comparison(found: Comparison) -> Outline:
    means = found.baseline, found.candidate
    why = f"On {counted(found.items, 'item')} the score went from {means[0]:.1%} to {means[1]:.1%}."
    why += f" {wording.meaning(found.decision)}"
    names = found.totals[0] if found.totals else ()
    return Outline(
        verdict=found.verdict,
        subject=f"{found.sources[1]} against {found.sources[0]}",
        why=why,
        figures=wording.paired_figures(means, found.items, found.difference, found.interval),
        headers=("Total", "Baseline", "Candidate"),
        rows=[(name.replace("_", " "), *(amount(side[name]) for side in found.totals)) for name in names],
        cases=[Case("gain", found.verdict, why)],
        origin=(
            f"Better on {len(found.gained):,} and worse on {len(found.lost):,}. "
            f"The test read {counted(found.items_used, 'item')}; the figures cover them all."
        ),
    )
