"""`evolve review`."""

import shlex
import sys
from typing import Annotated

import typer
from typer import Argument

from evolution.cli.options import Home, command
from evolution.errors import Failure, InputError

commands = typer.Typer()


@command(commands)
def review(
    run: Annotated[str | None, Argument(help="A run to begin with: its id, or its folder.")] = None, home: Home = None
) -> int:
    """Browse evolutions on a screen: promote one, roll it back, or edit its candidate and gate that."""
    from evolution.cli.output import tell
    from evolution.pipeline.reviewing import evolutions
    from evolution.settings import Settings
    from evolution.store.manifest import Manifest
    from evolution.store.runs import MANIFEST, SPEC, RunFolder
    from evolution.store.specs import EvolveSpec

    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError("`evolve review` needs a terminal. In a script, use `evolve report`, `promote` or `rollback`.")
    from evolution.report.review.app import Listed, Review

    home, runs = Settings.load(home=home).home, []
    if run:
        first = RunFolder.find(home, run)
        first.read(SPEC, EvolveSpec)  # Says so if it is a run of another command.
        runs.append(Listed(first, first.read(MANIFEST, Manifest)))
    for folder in evolutions(home):
        try:
            if not (run and folder.path.samefile(first.path)):
                runs.append(Listed(folder, folder.read(MANIFEST, Manifest)))
        except Failure as error:
            tell(f"Left out: {error}")
    if not runs:
        raise InputError(f"{home} holds no finished evolution. Start one with `evolve prompt`, or name a run's folder.")
    app = Review(home, runs)
    app.run()
    if app.interrupted:
        words = RunFolder.find(home, app.interrupted).read(SPEC, EvolveSpec).words
        tell(f"Resume with: {shlex.join(['evolve', *words, '--resume', app.interrupted, '--home', str(home)])}")
    return app.return_code or 0
