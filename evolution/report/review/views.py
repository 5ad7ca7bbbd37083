"""What the review screen shows of one evolution."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from evolution.pipeline.reporting import Flip, flipped, gain
from evolution.report import diffs, wording
from evolution.report.evolution import diff_view
from evolution.report.outline import outline
from evolution.report.text import plain, points, status, table
from evolution.store.manifest import Manifest


def label(manifest: Manifest, *, active: bool) -> Text:
    gained = f" {points(manifest.decision.difference)}" if manifest.decision else ""
    return Text.assemble(
        plain(f"{wording.subject(manifest)}\n", "bold"),
        status(manifest.verdict),
        gained,
        (" active" * active, "bold cyan"),
        plain(f"\n{manifest.run}", "dim"),
    )


def verdict(manifest: Manifest) -> Iterator[RenderableType]:
    gist, grid = outline(manifest), Table.grid(padding=(0, 2))
    yield Text.assemble(status(gist.verdict), plain(f". {gist.why}\n"))
    for figure in gist.figures:
        grid.add_row(figure.name, Text.assemble((figure.value, "bold"), (f" {figure.interval}", "dim")))
    if gist.figures:
        grid.add_row()
    for check in gist.cases:
        grid.add_row(status(check.status), Text.assemble(plain(check.name), plain(f"  {check.detail}", "dim")))
    yield grid
    yield plain(f"\n{gist.origin}")
    yield from (plain(note, "dim") for note in manifest.optimizer.notes)


def change(manifest: Manifest) -> Iterator[RenderableType]:
    found = diffs.diffs(manifest)
    for diff in found:
        yield from diff_view(diff)
    if not found:
        yield "Nothing changed: the candidate is the baseline."


def items(manifest: Manifest, shown: Sequence[Flip] | None) -> Iterator[RenderableType]:
    gains = [gain(pair) for _, pair in flipped(manifest)]
    better = sum(gained > 0 for gained in gains)
    yield f"The candidate did better on {better} and worse on {len(gains) - better}." if gains else "No item flipped."
    if gains and shown is None:
        yield Text.assemble("\nPress ", ("s", "bold"), " to show them. Once shown, they judge no later gate.")
    for flip in shown or ():
        pair, task = flip.pair, flip.task
        title = Text.assemble(status("better" if gain(pair) > 0 else "worse"), plain(f" {pair.id} ({flip.round})"))
        yield ""
        yield Rule(title, align="left", style="dim")
        yield plain(task.problem)
        for name, value in (task.inputs | {"expected": task.reference}).items():
            if value and value != task.problem:
                yield Text.assemble(plain(f"{name.capitalize()}: ", "dim"), plain(value))
        headers = f"Baseline scored {pair.baseline.score:.3g}", f"Candidate scored {pair.candidate.score:.3g}"
        sides = table(headers, [pair.replies] if pair.replies else [])
        sides.expand = True
        for column in sides.columns:
            column.ratio = 1
        yield sides
