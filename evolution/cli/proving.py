"""`evolve solve`, `verify` and `bench`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from evolution.cli.options import Columns, Json, Memory, Rerank, Resume, command, exit_code, named_columns

commands = typer.Typer()

Preset = Annotated[Literal["quick", "default", "thorough", "extreme"] | None, Option(help="How hard to try.")]
Prompts = Annotated[str, Option(metavar="active|baseline|RUN", help="RUN tries that run's candidate, on any model.")]

_SEARCHING: dict[str, tuple[Any, Any]] = {
    "search": (Annotated[Literal["tree", "flat"] | None, Option(help="[default: the preset's]")], None),
    "preset": (Preset, None),
    "prompts": (Prompts, "active"),
    "escalation_model": (Annotated[str | None, Option(help="Takes over a gap that stalls.")], None),
    "memory": (Memory, None),
    "rerank": (Rerank, None),
    "resume": (Resume, None),
}


@command(commands, _SEARCHING)
def solve(
    problem: Annotated[str | None, Argument(help="A question to answer or a claim to prove.")] = None,
    json: Json = False,
    **settings: Any,
) -> int:
    """Search for a proof or an answer, with the active prompts."""
    from evolution.cli.output import emit, show, tell
    from evolution.cli.progress import Progress
    from evolution.pipeline import solving
    from evolution.report.proofs import solved_view

    with Progress() as progress:
        solved = solving.solve(problem, watcher=progress, **settings)
    emit(solved) if json else show(solved_view(solved))
    if solved.out_of_budget:
        tell(f"Go on with a higher limit: {solved.resume_command}")
    return exit_code("inconclusive" if solved.out_of_budget else solved.outcome)


@command(commands)
def verify(
    file: Annotated[Path, Argument(help="A written solution, or rows of problem and steps.")],
    no_model: Annotated[bool, Option("--no-model", help="Use the exact checkers alone.")] = False,
    columns: Columns = None,
    preset: Preset = None,
    prompts: Prompts = "active",
    resume: Resume = None,
    json: Json = False,
    **settings: Any,
) -> int:
    """Find the first wrong step of written solutions."""
    from evolution.cli.output import emit, show
    from evolution.data import read_solutions
    from evolution.prover import verification
    from evolution.report.proofs import verified_view

    solutions = tuple(read_solutions(file, named_columns(columns)))
    if no_model:
        results = [verification.verify(solution.problem, solution.steps) for solution in solutions]
    else:
        from evolution.cli.progress import Progress
        from evolution.pipeline import solving

        with Progress() as progress:
            results = solving.verify(
                solutions, preset=preset, prompts=prompts, resume=resume, watcher=progress, **settings
            )
    ids = [solution.id for solution in solutions]
    if json:
        for id, result in zip(ids, results, strict=True):
            emit({"id": id, **dict(result)})
    else:
        show(verified_view(ids, results))
    return exit_code(*(result.outcome for result in results))


@command(commands, _SEARCHING)
def bench(
    file: Annotated[str | None, Argument(help="A problem file, or a built-in set such as math or long.")] = None,
    columns: Columns = None,
    items: Annotated[int | None, Option(min=1, help="Take a seeded sample of this size.")] = None,
    token_budget: Annotated[int | None, Option(min=1, help="Tokens for each problem.")] = None,
    json: Json = False,
    **settings: Any,
) -> int:
    """Score a search mode and a set of prompts on many problems."""
    from evolution.cli.output import emit, show
    from evolution.cli.progress import Progress
    from evolution.pipeline import solving
    from evolution.report.proofs import bench_view

    with Progress() as progress:
        record = solving.bench(
            file, columns=named_columns(columns), items=items, token_budget=token_budget, watcher=progress, **settings
        )
    if json:
        emit(dict(record) | {"items": len(record.items)} | record.rates | record.totals)
    else:
        show(bench_view(record))
    return 0
