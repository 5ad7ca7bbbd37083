"""`evolve status`, `promote`, `rollback` and `export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from evolution.cli.options import Domain, Home, Json, RoleName, Run, command

commands = typer.Typer()


@command(commands)
def status(home: Home = None, json: Json = False) -> int:
    """Show the active prompts and how they came to be."""
    from evolution.cli.output import emit, show
    from evolution.report.registry import standings, view
    from evolution.settings import Settings
    from evolution.store.registry import Registry

    with Registry.of(Settings.load(home=home).home) as registry:
        if json:
            for standing in standings(registry):
                emit(standing)
        else:
            show(view(registry))
    return 0


@command(commands)
def promote(run: Run, home: Home = None, json: Json = False) -> int:
    """Make a run's candidate active, once a replay has confirmed that it passed its gate."""
    from evolution.cli.output import emit, show
    from evolution.pipeline.replaying import promote_confirmed
    from evolution.settings import Settings
    from evolution.store.runs import RunFolder

    home = Settings.load(home=home).home
    version = promote_confirmed(home, RunFolder.find(home, run))
    if json:
        emit({"run": version.run, "role": version.role, "version": version.number, "hash": version.prompts.hash})
    else:
        show([f"The {version.role} ({version.domain}) is now version {version.number}."])
    return 0


@command(commands)
def rollback(role: RoleName, domain: Domain = None, home: Home = None, json: Json = False) -> int:
    """Return a role to the prompts that it had before."""
    from evolution.cli.output import emit, show
    from evolution.report.registry import version_name
    from evolution.settings import Settings
    from evolution.store.registry import Registry

    settings = Settings.load(home=home, domain=domain)
    with Registry.of(settings.home) as registry:
        change = registry.rollback(role, settings.domain)
    emit(change) if json else show([f"The {role} ({change.domain}) is back at {version_name(change.version)}."])
    return 0


@command(commands)
def export(
    role: RoleName,
    format: Annotated[
        Literal["text", "json"] | None, Option(help="json is what dspy.Module.load reads. [default: by --output]")
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="[default: standard output]")] = None,
    domain: Domain = None,
    home: Home = None,
    json: Json = False,
) -> int:
    """Write out a role's active prompts."""
    from json import dumps

    from evolution.files import write_text
    from evolution.report.text import inert
    from evolution.settings import Settings
    from evolution.store.registry import Registry

    settings = Settings.load(home=home, domain=domain)
    with Registry.of(settings.home) as registry:
        prompts, _ = registry.prompts(role, settings.domain, None)
    text = prompts.text
    if (format or ("json" if json or (output and output.suffix == ".json") else "text")) == "json":
        from evolution.pipeline.exchange import dspy_state

        text = dumps(dspy_state(role, prompts), indent=1 if output else None)
    write_text(output, text + "\n") if output else print(inert(text))
    return 0
