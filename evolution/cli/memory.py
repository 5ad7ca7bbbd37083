"""`evolve memory list`, `search`, `learn` and `forget`."""

import builtins
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from evolution.cli.options import Columns, Domain, Home, Json, command, named_columns
from evolution.errors import InputError

if TYPE_CHECKING:
    from evolution.memory.store import Entry, Memory

commands = typer.Typer()
group = typer.Typer(help="List, search, learn and forget lessons.", no_args_is_help=True, rich_markup_mode=None)
commands.add_typer(group, name="memory")

Limit = Annotated[int, Option(min=1, help="The most lessons to show.")]
Field = Annotated[Literal["math", "physics", "code"] | None, Option(help="[default: all]")]


@command(group)
def list(
    domain: Field = None,
    tier: Annotated[Literal["working", "long-term", "archived"] | None, Option(help="[default: all]")] = None,
    limit: Limit = 20,
    home: Home = None,
    json: Json = False,
) -> int:
    """Show lessons, the highest score first."""
    entries = _entries(home)
    chosen = [e for e in entries if domain in (None, e.lesson.domain) and tier in (None, e.lesson.tier)]
    return _print(chosen[:limit], len(entries), json=json)


@command(group)
def search(
    text: Annotated[str, Argument(help="A problem, or a few words.")],
    domain: Field = None,
    limit: Limit = 3,
    home: Home = None,
    json: Json = False,
) -> int:
    """Show the lessons that a run would find, the best first."""
    from evolution.memory.index import Index

    entries = {entry.lesson.id: entry for entry in _entries(home)}
    index = Index([entry.lesson for _, entry in sorted(entries.items()) if entry.lesson.tier != "archived"])
    return _print([entries[found.id] for found in index.search(text, domain, most=limit)], len(entries), json=json)


@command(group)
def learn(
    source: Annotated[str, Argument(help="A file of worked problems, a built-in set, or a run of `evolve bench`.")],
    columns: Columns = None,
    domain: Domain = None,
    home: Home = None,
    json: Json = False,
) -> int:
    """Take a lesson from each problem of a training set. No model is called."""
    from evolution.cli.output import emit, show
    from evolution.pipeline.learning import learn_from
    from evolution.settings import Settings

    learnt = learn_from(source, named_columns(columns), Settings.load(home=home, domain=domain))
    summary = f"{learnt.added:,} lessons added, {learnt.merged:,} merged, {learnt.skipped:,} problems skipped."
    emit(learnt) if json else show([summary])
    return 0


@command(group)
def forget(
    ids: Annotated[builtins.list[str] | None, Argument(help="The lessons' ids.")] = None,
    everything: Annotated[bool, Option("--all", help="Forget every lesson.")] = False,
    home: Home = None,
    json: Json = False,
) -> int:
    """Delete lessons."""
    from evolution.cli.output import emit, show

    if bool(ids) == everything:
        raise InputError("Give either the ids of lessons or --all.")
    with _memory(home) as memory:
        doomed = [*dict.fromkeys(ids or memory.scores())]
        memory.forget(doomed)
    emit({"forgotten": doomed}) if json else show([f"Lessons forgotten: {len(doomed):,}."])
    return 0


def _memory(home: Path | None) -> "Memory":
    from evolution.memory.store import Memory
    from evolution.settings import Settings

    return Memory.of(Settings.load(home=home).home)


def _entries(home: Path | None) -> Sequence["Entry"]:
    with _memory(home) as memory:
        return memory.entries()


def _print(entries: Sequence["Entry"], total: int, *, json: bool) -> int:
    from evolution.cli.output import emit, show
    from evolution.report.lessons import lessons_view

    if json:
        for entry in entries:
            emit(dict(entry.lesson) | entry.model_dump(include={"score", "uses", "related"}))
    else:
        show(lessons_view(entries, total))
    return 0
