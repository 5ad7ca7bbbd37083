"""A repository's texts in the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from evolution.repo.text import Text
from evolution.report.text import plain, table

_PREVIEW = 36


def view(texts: Sequence[Text]) -> Iterator[RenderableType]:
    if not texts:
        yield "No skills, tool schemas or prompt sections were found. Is --repo the repository's top folder?"
        return
    yield table(
        ("Kind", "Name", "Where", "Size", "Text"),
        (
            (
                text.kind,
                text.name,
                f"{text.path}:{text.line}",
                f"{len(text.text):,}" if text.editable else "",
                _preview(text.summary or text.text)
                if text.editable
                else plain(f"Not editable: {text.reason}", "yellow"),
            )
            for text in texts
        ),
    )
    yield ""
    editable = sum(text.editable for text in texts)
    yield f"{editable} of {len(texts)} can be edited, with `evolve skill|tool|section NAME --repo DIR`."


def _preview(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _PREVIEW else f"{line[: _PREVIEW - 3]}..."
