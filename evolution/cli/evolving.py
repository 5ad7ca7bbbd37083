"""`evolve prompt`, and what every command that evolves something shares."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Option

from evolution.cli.options import Columns, Json, Resume, RoleName, command, exit_code, named_columns
from evolution.errors import InputError, Refused

if TYPE_CHECKING:
    from evolution.pipeline.evolving import Evolution
    from evolution.pipeline.planning import Forecast

commands = typer.Typer()


_Optimizer = Literal["gepa", "miprov2"] | None
_Effort = Literal["quick", "full"] | None

EVOLUTION: dict[str, tuple[Any, Any]] = {
    "columns": (Columns, None),
    "optimizer": (Annotated[_Optimizer, Option(help="[default: gepa; miprov2 for a role on a local model]")], None),
    "reflection_model": (Annotated[str | None, Option(help="Writes the new texts. [default: --model]")], None),
    "effort": (Annotated[_Effort, Option(help="The sizes of search and gate. [default: quick if local]")], None),
    "calls": (Annotated[int | None, Option(help="The optimizer's allowance. [default: by effort]")], None),
    "items": (Annotated[int | None, Option(help="The most holdout items to read. [default: by effort]")], None),
    "fresh": (Annotated[bool, Option("--fresh", help="Gate on items that no earlier attempt was given.")], False),
    "candidate": (Annotated[Path | None, Option(help="Gate this file's text, with no optimizer.")], None),
    "best_different": (
        Annotated[bool, Option("--best-different", help="If the baseline wins on validation, gate the next best.")],
        False,
    ),
    "dry_run": (Annotated[bool, Option("--dry-run", help="Say what to expect, and spend nothing.")], False),
    "resume": (Resume, None),
    "json": (Json, False),
}


@command(commands, EVOLUTION)
def prompt(
    role: Literal[RoleName, "all"],
    data: Annotated[Path | None, Option(help="Your own problems. [default: the built-in set]")] = None,
    promote: Annotated[bool, Option(help="Make the candidate active if it passes.")] = True,
    **options: Any,
) -> int:
    """Evolve a role's prompts, gate them on a sealed holdout, and promote them if they pass."""
    from evolution.pipeline.evolving import each_role

    if role == "all" and (options["resume"] or options["candidate"]):
        raise InputError("--resume and --candidate take one role. Name it in place of `all`.")
    json, dry_run = options.pop("json"), options.pop("dry_run")
    options |= {"data": data, "promote": promote}
    return evolve_each(list(each_role(options)) if role == "all" else [(role, options)], json=json, dry_run=dry_run)


def evolve_each(turns: Sequence[tuple[str, dict[str, Any]]], *, json: bool, dry_run: bool) -> int:
    """Evolve each name with its options. The input of all is checked before the first spends anything."""
    from evolution.cli.output import emit, show
    from evolution.cli.progress import Progress
    from evolution.pipeline.evolving import evolve
    from evolution.report.evolution import forecast_view

    turns = [(name, options | {"columns": named_columns(options["columns"])}) for name, options in turns]
    if dry_run or len(turns) > 1:
        forecasts = [_forecast(name, options, shared=len(turns) > 1) for name, options in turns]
        if dry_run:
            for expected in forecasts:
                emit(expected) if json else show(forecast_view(expected))
            return 0
    outcomes = []
    for name, options in turns:
        with Progress() as progress:
            evolution = evolve(name, watcher=progress, **options)
        conclude(evolution, json)
        outcomes.append(evolution.verdict)
    return 0 if "promote" in outcomes else exit_code(*outcomes)


def _forecast(role: str, options: dict[str, Any], *, shared: bool) -> "Forecast":
    from evolution.pipeline.evolving import forecast

    try:
        return forecast(role, **options)
    except InputError as error:
        if shared:
            error.add_note(
                f"That is the {role}'s share. Under `all`, the explorer gets 2/5 of a limit and each other 1/5."
            )
        raise


def conclude(evolution: "Evolution", json: bool) -> None:
    from evolution.cli.output import emit, show
    from evolution.files import write_text
    from evolution.report import markdown
    from evolution.report.evolution import summary, view
    from evolution.report.text import plain
    from evolution.store.runs import PATCH, SUMMARY

    manifest, version = evolution.manifest, evolution.version
    patch = evolution.folder / PATCH if (evolution.folder / PATCH).exists() else None
    if patch:
        write_text(evolution.folder / SUMMARY, markdown.summary(manifest))
    if json:
        emit(summary(manifest) | {"version": version and version.number, "folder": evolution.folder, "patch": patch})
    else:
        show([*view(manifest), plain(evolution.next_step)])
    if evolution.refusal:
        raise Refused(evolution.refusal)
