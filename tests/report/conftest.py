from pathlib import Path

import pytest

from evolution.gate.guards import Check
from evolution.prompts import Prompt, PromptSet
from evolution.store.manifest import Manifest
from evolution.store.runs import MANIFEST, RunFolder


@pytest.fixture(scope="session")
def example_folder():
    return Path(__file__).parents[2] / "output" / "example"


@pytest.fixture(scope="session")
def example(example_folder):
    return RunFolder(example_folder).read(MANIFEST, Manifest)


@pytest.fixture(scope="session")
def awkward():
    """Text that means something to a browser, a terminal, Markdown, XML or Rich."""
    return (
        '<script>document.title="ran"</script><img src=x.png> [red]x[/] [@click=app.quit]y[/nope] \\| a | b ``` '
        "@someone **bold** [link](page.html) ]]> \x1b[31m\x00\ufffe "
        "$\\text{<b>hi</b>} + \\href{page.html}{x}$\n```\n# end"
    )


@pytest.fixture
def evolved(example):
    """The example's manifest, as if another kind of target had gone from one text to another."""

    def make(kind, before, after, *, name="body", detail=""):
        sides = {"baseline": before, "candidate": after}
        changes = {side: PromptSet(predictors={name: Prompt(instructions=text)}) for side, text in sides.items()}
        changes |= {
            "kind": kind,
            "name": name,
            "checks": (*example.checks, Check(name=name, status="pass", detail=detail)),
        }
        if kind == "code":
            changes |= {"pairs": (), "decision": None, "attempt": None, "checks": changes["checks"][-1:]}
        return example.model_copy(update=changes)

    return make
