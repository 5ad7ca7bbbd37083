"""`evolve status`, `promote`, `rollback` and `export`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Option

from evolution.cli.options import Domain, Home, Json, RoleName, Run, command

commands = typer.Typer()


Repo = Annotated[Path | None, Option(metavar="DIR", help="For a patch, the checkout. [default: the run's]")]


@command(commands)
def status(home: Home = None, json: Json = False) -> int:
    """Show the active prompts and the applied patches, and how they came to be."""
    from evolution.cli.output import emit, show
    from evolution.report.registry import patch_standing, patches_view, standings, view
    from evolution.settings import Settings
    from evolution.store.patches import Patches
    from evolution.store.registry import Registry

    home = Settings.load(home=home).home
    with Registry.of(home) as registry, Patches.of(home) as store:
        patches = list(store.history().values())
        if json:
            for standing in (*standings(registry), *map(patch_standing, patches)):
                emit(standing)
        else:
            show([*view(registry), *patches_view(patches)])
    return 0


@command(commands)
def promote(run: Run, repo: Repo = None, home: Home = None, json: Json = False) -> int:
    """Make a run's candidate active, or apply its patch, once a replay has confirmed that it passed its gate."""
    from evolution.pipeline import shipping
    from evolution.settings import Settings
    from evolution.store.runs import RunFolder

    home = Settings.load(home=home).home
    return _tell(shipping.promote(home, RunFolder.find(home, run), repo), json)


@command(commands)
def rollback(
    name: Annotated[str, typer.Argument(help="A role, or a patched text or its run.")],
    repo: Repo = None,
    domain: Domain = None,
    home: Home = None,
    json: Json = False,
) -> int:
    """Return a role to the prompts that it had before, or a repository to its text."""
    from evolution.pipeline import shipping
    from evolution.settings import Settings

    settings = Settings.load(home=home, domain=domain)
    return _tell(shipping.rollback(settings.home, name, settings.domain, repo), json)


def _tell(done: Any, json: bool) -> int:
    from evolution.cli.output import emit, show
    from evolution.report.registry import shipped
    from evolution.report.text import plain

    facts, sentence = shipped(done)
    emit(facts) if json else show([plain(sentence)])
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
