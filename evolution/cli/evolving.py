"""`evolve prompt`."""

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


@command(commands)
def prompt(
    role: Literal[RoleName, "all"],
    data: Annotated[Path | None, Option(help="Your own problems. [default: the built-in set]")] = None,
    columns: Columns = None,
    optimizer: Annotated[
        Literal["gepa", "miprov2"] | None, Option(help="[default: gepa; miprov2 for a local model]")
    ] = None,
    reflection_model: Annotated[str | None, Option(help="Writes the new instructions. [default: --model]")] = None,
    effort: Annotated[
        Literal["quick", "full"] | None, Option(help="full also runs the whole search. [default: quick if local]")
    ] = None,
    calls: Annotated[int | None, Option(help="The optimizer's allowance. [default: by effort]")] = None,
    items: Annotated[int | None, Option(help="The most holdout items to read. [default: by effort]")] = None,
    fresh: Annotated[bool, Option("--fresh", help="Gate on items that no earlier attempt was given.")] = False,
    candidate: Annotated[Path | None, Option(help="Gate this prompt file, with no optimizer.")] = None,
    promote: Annotated[bool, Option(help="Make the candidate active if it passes.")] = True,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what to expect, and spend nothing.")] = False,
    resume: Resume = None,
    json: Json = False,
    **settings: Any,
) -> int:
    """Evolve a role's prompts, gate them on a sealed holdout, and promote them if they pass."""
    from evolution.cli.output import emit, show
    from evolution.cli.progress import Progress
    from evolution.pipeline.evolving import each_role, evolve
    from evolution.report.evolution import forecast_view

    if role == "all" and (resume or candidate):
        raise InputError("--resume and --candidate take one role. Name it in place of `all`.")
    options = settings | {"optimizer": optimizer, "reflection_model": reflection_model, "effort": effort}
    options |= {"data": data, "columns": named_columns(columns), "fresh": fresh, "calls": calls, "items": items}
    options |= {"candidate": candidate, "promote": promote, "resume": resume}
    turns = list(each_role(options)) if role == "all" else [(role, options)]
    if dry_run or role == "all":
        # Every role's input is checked before the first one spends anything.
        forecasts = [_forecast(name, own, shared=role == "all") for name, own in turns]
        if dry_run:
            for expected in forecasts:
                emit(expected) if json else show(forecast_view(expected))
            return 0
    outcomes = []
    for name, own in turns:
        with Progress() as progress:
            evolution = evolve(name, watcher=progress, **own)
        conclude(evolution, json)
        outcomes.append(evolution.verdict)
    return 0 if "promote" in outcomes else exit_code(*outcomes)


def _forecast(role: RoleName, options: dict[str, Any], *, shared: bool) -> "Forecast":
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
    from evolution.report.evolution import summary, view
    from evolution.report.text import plain

    manifest, version = evolution.manifest, evolution.version
    if json:
        emit(summary(manifest) | {"version": version and version.number, "folder": evolution.folder})
    else:
        show([*view(manifest), plain(evolution.next_step)])
    if evolution.refusal:
        raise Refused(evolution.refusal)
