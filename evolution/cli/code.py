"""`evolve code`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from evolution.cli.options import DryRun, Json, Memory, Rerank, Resume, command, exit_code

commands = typer.Typer()

_Paths = list[str] | None


@command(commands)
def code(
    file: Annotated[str, Argument(help="The Python file to repair.")],
    repo: Annotated[Path | None, Option(help="A git checkout, which is never changed. [default: .]")] = None,
    bug_brief: Annotated[str | None, Option(metavar="TEXT", help="What is wrong.")] = None,
    repro: Annotated[str | None, Option(metavar="TEST", help="A test that fails now, as FILE::NAME.")] = None,
    pytest_target: Annotated[_Paths, Option(metavar="PATH", help="Tests that must still pass. [default: all]")] = None,
    also: Annotated[_Paths, Option(metavar="FILE", help="Another file that may change.")] = None,
    engine: Annotated[
        str | None, Option(help="agent, one-shot or command:ARGV. [default: agent; one-shot for a local model]")
    ] = None,
    iterations: Annotated[int | None, Option(help="The most candidates to try. [default: 6]")] = None,
    steps: Annotated[int | None, Option(help="The agent's turns for each candidate. [default: 12]")] = None,
    repeats: Annotated[int | None, Option(help="Runs that must agree on the repro. [default: 3]")] = None,
    python: Annotated[str | None, Option(help="Runs the tests. [default: the repository's .venv, or ours]")] = None,
    readable: Annotated[_Paths, Option(metavar="PATH", help="Something more that the tests may read.")] = None,
    tool_timeout: Annotated[float | None, Option(help="Seconds for a tool or a test run. [default: 120]")] = None,
    megabytes: Annotated[int | None, Option(help="Memory for each process of the tests. [default: 4096]")] = None,
    sandbox: Annotated[
        bool | None, Option("--sandbox/--no-sandbox", help="Without it, model-written code has your rights.")
    ] = None,
    memory: Memory = None,
    rerank: Rerank = None,
    dry_run: DryRun = False,
    resume: Resume = None,
    json: Json = False,
    **settings: Any,
) -> int:
    """Repair a file until a failing test passes, and write a patch for review. Nothing is merged."""
    from evolution.cli.evolving import conclude
    from evolution.cli.output import emit, show
    from evolution.cli.progress import Progress
    from evolution.pipeline.repairing import outlook, repair
    from evolution.report.text import plain

    options = settings | {"repo": repo, "bug_brief": bug_brief, "repro": repro, "pytest_target": pytest_target}
    options |= {"also": also, "engine": engine, "iterations": iterations, "steps": steps, "repeats": repeats}
    options |= {"python": python, "readable": readable, "tool_timeout": tool_timeout, "megabytes": megabytes}
    options |= {"sandbox": sandbox, "memory": memory, "rerank": rerank, "resume": resume}
    if dry_run:
        plan = outlook(file, **options)
        lines = (
            f"{plan.name}: up to {plan.iterations} candidates ({plan.mode}), in at most {plan.calls} calls.",
            f"Tests run {'in the' if plan.sandbox else 'WITHOUT a'} sandbox, with {plan.python}.",
            f"Uncommitted files that are used: {', '.join(plan.uncommitted) or 'none'}.",
        )
        emit(plan) if json else show(map(plain, lines))
        return 0
    with Progress() as progress:
        evolution = repair(file, watcher=progress, **options)
    conclude(evolution, json)
    return exit_code(evolution.verdict)
