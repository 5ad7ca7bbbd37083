"""`evolve targets`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from evolution.cli.options import Json, command

commands = typer.Typer()


@command(commands)
def targets(repo: Annotated[Path, Option(help="The repository's folder.")] = Path(), json: Json = False) -> int:
    """List the skills, tool descriptions and prompt sections of a repository."""
    from evolution.cli.output import emit, show, tell
    from evolution.repo.finding import survey
    from evolution.report.targets import view

    texts, skipped = survey(repo)
    if json:
        for text in texts:
            emit({**text.model_dump(), "editable": text.editable})
    else:
        show(view(texts))
    for path, reason in skipped.items():
        tell(f"{path} was not searched: {reason}.")
    return 0
