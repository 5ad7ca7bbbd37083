"""The commands. This package is the only code that prints or exits; it imports the rest only when a command runs."""

import io
import sys
from collections.abc import Sequence

import typer

from evolution.cli import code, evidence, evolving, memory, proving, registry, repository, review, targets

app = typer.Typer(
    help="Evolve the prompts of a proof search, and promote them only on evidence that anyone can replay.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for group in (evolving, targets, repository, code, proving, registry, evidence, review, memory):
    app.add_typer(group.commands)


def main(args: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A console that lacks a character must not cost the user a result that was paid for.
        sys.stdout.reconfigure(errors="backslashreplace")
    app(args, prog_name="evolve")


def prompt_main() -> None:
    main(["prompt", *sys.argv[1:]])
