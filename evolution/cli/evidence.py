"""`evolve compare`, `replay` and `report`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from evolution.cli.options import Columns, Home, Json, Run, Seed, command, exit_code, named_columns
from evolution.errors import InputError

if TYPE_CHECKING:
    from evolution.report.outline import Reported

commands = typer.Typer()

Scores = Annotated[str, Argument(help="A file of id and score, or a run of `evolve bench`.")]
Junit = Annotated[Path | None, Option(help="Write JUnit XML here, for CI.")]
Markdown = Annotated[Path | None, Option(help="Write a Markdown summary here, for CI or a pull request.")]


@command(commands)
def compare(
    baseline: Scores,
    candidate: Scores,
    columns: Columns = None,
    seed: Seed = None,
    html: Annotated[Path | None, Option("--html", "-o", help="Write a page with tables and plots here.")] = None,
    junit: Junit = None,
    markdown: Markdown = None,
    home: Home = None,
    json: Json = False,
) -> int:
    """Give the gate's verdict on two sets of scores, with no model."""
    from evolution.cli.output import emit, show
    from evolution.pipeline.comparing import compare_sources
    from evolution.report.proofs import comparison_view
    from evolution.report.text import plain
    from evolution.settings import Settings

    found = compare_sources(baseline, candidate, Settings.load(home=home, seed=seed), named_columns(columns))
    written = _write(found, _files(html=html, junit=junit, markdown=markdown))
    emit(found) if json else show([*comparison_view(found), *map(plain, written)])
    return exit_code(found.verdict)


@command(commands)
def replay(run: Run, home: Home = None, json: Json = False) -> int:
    """Repeat an evolution from its recorded calls, and confirm its candidate, scores and verdict."""
    from evolution.cli.output import emit, show
    from evolution.pipeline import replaying
    from evolution.report.evolution import summary, view
    from evolution.settings import Settings
    from evolution.store.runs import RunFolder

    manifest = replaying.replay(RunFolder.find(Settings.load(home=home).home, run))
    if json:
        emit(summary(manifest) | {"confirmed": True})
    else:
        show([*view(manifest), "Replayed with no model: the same candidate, scores and verdict."])
    return 0


@command(commands)
def report(
    run: Run,
    html: Annotated[
        Path | None, Option("--html", "-o", help="Write the page here. [default: HOME/reports/RUN.html]")
    ] = None,
    junit: Junit = None,
    markdown: Markdown = None,
    items: Annotated[bool, Option(help="Show items on the page. Those shown judge no later gate.")] = True,
    home: Home = None,
    json: Json = False,
) -> int:
    """Write a run as one HTML page. With only --junit or --markdown, write those, which show no holdout item."""
    from evolution.cli.output import emit, show
    from evolution.models.events import read_events
    from evolution.pipeline import reporting
    from evolution.report.evolution import summary
    from evolution.report.outline import outline, outline_view
    from evolution.report.text import counted, plain
    from evolution.settings import Settings
    from evolution.store.manifest import Manifest
    from evolution.store.runs import RunFolder

    home = Settings.load(home=home).home
    folder = RunFolder.find(home, run)
    result = reporting.finished(folder)
    if not (html or junit or markdown):
        html = home / "reports" / f"{folder.path.resolve().name}.html"
    files = _files(html=html, junit=junit, markdown=markdown)
    shown = reporting.disclose(home, folder, result) if html and items else []
    written, gist = _write(result, files, shown, read_events(folder.path)), outline(result)
    if json:
        facts = summary(result) if isinstance(result, Manifest) else {"run": folder.path.name, "verdict": gist.verdict}
        emit(facts | files | {"why": gist.why, "retired": len(shown)})
    else:
        retired = [plain(f"It shows {counted(len(shown), 'item')}, which will judge no later gate.")] * bool(shown)
        show([*outline_view(gist), "", *map(plain, written), *retired])
    return 0


def _files(**asked: Path | None) -> dict[str, Path]:
    """Each path is tried first, so that no item is spent on a page that cannot be written."""
    files = {form: path.expanduser() for form, path in asked.items() if path}
    for form, path in files.items():
        if list(files.values()).count(path) > 1:
            raise InputError(f"{path} is named for two reports. Give each a file of its own.")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.open("a").close()
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}. Name another file with --{form}.") from None
    return files


def _write(
    result: "Reported", files: dict[str, Path], shown: Sequence[Any] = (), notices: Sequence[Any] = ()
) -> list[str]:
    """Returns a line about each file, the page last. Files are written in place, since CI may hand over a pipe."""
    for form, path in files.items():
        if form == "html":
            from evolution.report.page import render

            text = render(result, shown, notices)
        elif form == "junit":
            from evolution.report.junit import document

            text = document(result)
        else:
            from evolution.report.markdown import summary

            text = summary(result)
        path.write_text(text, "utf-8")
    return [f"Wrote {path.absolute()}" for path in reversed(files.values())]
