"""`evolve compare`, `replay` and `report`."""

from typing import Annotated

import typer
from typer import Argument

from evolution.cli.options import Columns, Home, Json, Run, Seed, command, exit_code, named_columns

commands = typer.Typer()

Scores = Annotated[str, Argument(help="A file of id and score, or a run of `evolve bench`.")]


@command(commands)
def compare(
    baseline: Scores,
    candidate: Scores,
    columns: Columns = None,
    seed: Seed = None,
    home: Home = None,
    json: Json = False,
) -> int:
    """Give the gate's verdict on two sets of scores, with no model."""
    from evolution.cli.output import emit, show
    from evolution.pipeline.comparing import compare_sources
    from evolution.report.proofs import comparison_view
    from evolution.settings import Settings

    found = compare_sources(baseline, candidate, Settings.load(home=home, seed=seed), named_columns(columns))
    emit(found) if json else show(comparison_view(found))
    return exit_code(found.verdict)


@command(commands)
def replay(run: Run, home: Home = None, json: Json = False) -> int:
    """Repeat an evolution from its recorded calls, and confirm its candidate, scores and verdict."""
    from evolution.cli.output import emit, show
    from evolution.pipeline import replaying
    from evolution.report.evolution import summary, view
    from evolution.settings import Settings
    from evolution.store.runs import RunFolder

    manifest = replaying.replay(RunFolder.find(Settings.load(home=home).home, run))
    if json:
        emit(summary(manifest) | {"confirmed": True})
    else:
        show([*view(manifest), "Replayed with no model: the same candidate, scores and verdict."])
    return 0


@command(commands)
def report(run: Run, home: Home = None, json: Json = False) -> int:
    """Show an evolution with the holdout items that flipped, which then judge no later gate."""
    from evolution.cli.output import emit, show
    from evolution.pipeline.reporting import disclose
    from evolution.report.evolution import flipped, summary, view
    from evolution.settings import Settings

    manifest, tasks = disclose(Settings.load(home=home).home, run)
    if json:
        emit(summary(manifest) | {"flipped": {id: task.problem for id, task in tasks.items()}})
    else:
        show([*view(manifest), "", flipped(manifest, tasks)])
    return 0
