"""`evolve skill`, `tool` and `section`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from evolution.cli.evolving import EVOLUTION, evolve_each
from evolution.cli.options import command

commands = typer.Typer()

Name = Annotated[str, Argument(help="As `evolve targets` lists it.")]
Repo = Annotated[Path | None, Option(metavar="DIR", help="The repository, which is only read. [default: .]")]
Cases = Annotated[Path | None, Option(help="Your own requests. [default: a model writes some]")]
Metric = Annotated[
    Literal["judge", "hybrid", "overlap"] | None,
    Option(help="What guides the search. The gate always asks the judge. [default: judge]"),
]


@command(commands, EVOLUTION)
def skill(
    name: Name,
    repo: Repo = None,
    data: Cases = None,
    logs: Annotated[list[Path] | None, Option(metavar="FILE", help="Draw requests from this chat log.")] = None,
    metric: Metric = None,
    **options: Any,
) -> int:
    """Evolve the body of a SKILL.md, and write a patch if it passes the gate."""
    return _evolve("skill", name, repo=repo, data=data, logs=logs, metric=metric, **options)


@command(commands, EVOLUTION)
def tool(
    name: Name,
    repo: Repo = None,
    data: Cases = None,
    parameter: Annotated[str | None, Option(help="Evolve this parameter's description, not the tool's.")] = None,
    replay: Annotated[
        Path | None, Option(metavar="FILE", help="Recorded requests that must not do worse. [default: some of --data]")
    ] = None,
    menu: Annotated[int | None, Option(help="Tools on offer at once. [default: 16; 6 for a local model]")] = None,
    **options: Any,
) -> int:
    """Evolve a tool's description, and write a patch if it passes the gate."""
    return _evolve("tool", name, repo=repo, data=data, parameter=parameter, replay=replay, menu=menu, **options)


@command(commands, EVOLUTION)
def section(
    name: Name,
    repo: Repo = None,
    data: Cases = None,
    metric: Metric = None,
    traits: Annotated[list[str] | None, Option("--trait", help="A further trait that the text must keep.")] = None,
    **options: Any,
) -> int:
    """Evolve a section of a system prompt, and write a patch if it passes the gate."""
    return _evolve("section", name, repo=repo, data=data, metric=metric, traits=traits, **options)


def _evolve(kind: str, name: str, *, json: bool, dry_run: bool, **options: Any) -> int:
    return evolve_each([(name, options | {"kind": kind})], json=json, dry_run=dry_run)
