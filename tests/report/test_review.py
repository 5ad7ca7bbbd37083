import asyncio
import shutil
from io import StringIO
from pathlib import Path

import pytest
from chat_server import Fault
from pupil import MARKER, pupil
from rich.console import Console
from textual import events
from textual.widgets import Static, TextArea

from evolution.errors import InputError
from evolution.gate.ledger import Ledger
from evolution.pipeline import reviewing
from evolution.pipeline.editing import Edit
from evolution.pipeline.exchange import read_candidate
from evolution.repo.text import Text
from evolution.report.review.app import Listed, Review
from evolution.report.review.dialogs import Question
from evolution.report.review.editor import Editor
from evolution.store.manifest import Manifest
from evolution.store.runs import MANIFEST, SPEC, RunFolder
from evolution.store.specs import EvolveSpec
from evolution.targets.microkernel import MicrokernelTarget
from evolution.targets.texts.subject import TextSubject

HOME = Path("output")


def listed(*folders):
    return [Listed(folder, folder.read(MANIFEST, Manifest)) for folder in folders or reviewing.evolutions(HOME)]


def drive(runs, script):
    async def run():
        app = Review(HOME, runs)
        app.animation_level = "none"
        async with app.run_test(size=(120, 36), notifications=True) as pilot:
            await pilot.pause()
            await script(app, pilot)

    asyncio.run(run())


def text(app, selector):
    console = Console(file=StringIO(), width=400)
    console.print(app.screen.query_one(selector, Static).content)
    return console.file.getvalue()


async def until(pilot, condition):
    async with asyncio.timeout(60):
        while not condition():
            await pilot.pause(0.05)
    await pilot.pause()


def retired():
    with Ledger.of(HOME) as ledger:
        return ledger.retired()


@pytest.fixture
def rejected(serve, evolve):
    """A run whose candidate lacks the marker, and its server."""
    Path("idle.txt").write_text("Show one calculation.")
    server = serve(pupil(plain=0.3, marked=1))
    assert evolve(server, "--candidate", "idle.txt", "--items", 24).json["verdict"] != "promote"
    return server


def test_items_are_retired_only_when_they_are_shown(example_folder, example):
    async def script(app, pilot):
        await pilot.press("s", "left", "left", "right")
        assert "words" in text(app, "#change Static")
        await pilot.press("right")
        assert "math-" not in text(app, "#items Static")
        assert not retired()
        await pilot.press("s")
        flips = [pair for pair in example.pairs if pair.replies]
        assert all(pair.id in text(app, "#items Static") for pair in flips)
        assert len(retired()) == len(flips) > 0
        await pilot.press("space")
        assert app.screen.query_one("#items VerticalScroll").scroll_y > 0

    drive(listed(RunFolder(example_folder)), script)


def test_an_edit_goes_through_the_gate_on_unseen_items_and_is_promoted_and_rolled_back(rejected):
    async def script(app, pilot):
        await pilot.press("s", "s", "e", "end")
        app.post_message(events.Paste(f"\nThink.\n{MARKER} not"))
        await pilot.press("ctrl+w", "ctrl+n", "end")
        app.post_message(events.Paste(f" {MARKER}"))
        paid = len(rejected.chats)
        await pilot.press("ctrl+s")
        await until(pilot, lambda: isinstance(app.screen, Question))
        assert "Expect up to about 48 calls" in text(app, "Static")
        assert len(rejected.chats) == paid
        await pilot.press("y")
        await until(pilot, lambda: len(app.screen_stack) == 1)
        new, old = runs
        assert new.manifest.candidate.predictors["generate"].instructions == f"Show one calculation.\nThink.\n{MARKER} "
        assert old.shown
        assert not {flip.pair.id for flip in old.shown} & {pair.id for pair in new.manifest.pairs}
        assert (new.manifest.verdict, new.manifest.attempt, reviewing.in_use(HOME)) == ("promote", 2, set())
        await pilot.press("p", "y")
        await until(pilot, lambda: app.screen.check_action("roll_back", ()))
        assert reviewing.in_use(HOME) == {new.manifest.run}
        await pilot.press("r", "y")
        await until(pilot, lambda: app.screen.check_action("promote", ()))
        assert not reviewing.in_use(HOME)

    drive(runs := listed(), script)


def test_an_edit_outlives_a_failed_gate_and_the_screen(rejected):
    rejected.script = lambda chat: Fault(401, "[/nope] bad key")

    async def fail(app, pilot):
        await pilot.press("e", "X", "ctrl+s")
        await until(pilot, lambda: isinstance(app.screen, Question))
        await pilot.press("y")
        await until(pilot, lambda: isinstance(app.screen, Editor) and not app.screen.tracker)
        assert "Resume with" in text(app, "#status")
        await pilot.press("Y", "ctrl+q")

    async def again(app, pilot):
        await pilot.press("e")
        assert app.screen.query_one(TextArea).text == "XYShow one calculation."
        await pilot.press("ctrl+r", "ctrl+s")
        await until(pilot, lambda: "Nothing has changed" in text(app, "#status"))

    drive(listed(), fail)
    drive(listed(), again)


def test_demos_survive_the_editor_and_bad_ones_are_named(example_folder, example):
    edit = Edit(HOME, RunFolder(example_folder), example)
    edit.texts["generate"] = "New."
    assert read_candidate(
        edit.export(), MicrokernelTarget({"microkernel": example.baseline}, None)
    ) == example.candidate.changed("generate", instructions="New.")
    for demos in ("- a: [b", "just words", "- a:\n  - nested"):
        edit.texts["revise demos"] = demos
        with pytest.raises(InputError, match="Cannot read revise demos"):
            edit.export()


def test_another_homes_server_is_not_called_for_an_edit(rejected):
    [run] = listed()
    with pytest.raises(InputError, match="another home"):
        Edit(Path("elsewhere"), run.folder, run.manifest)
    copied = shutil.copytree(run.folder.path, Path("elsewhere/runs", run.manifest.run))
    with pytest.raises(InputError, match="another home"):
        Edit(Path("elsewhere"), RunFolder(copied), run.manifest)


def test_text_stays_text_on_the_screen(example_folder, evolved, awkward):
    async def script(app, pilot):
        for tab in ("verdict", "change"):
            shown = text(app, f"#{tab} Static")
            assert "[red]x[/] [@click=app.quit]y[/nope]" in shown
            assert "\x1b" not in shown
        await pilot.press("right", "down", "p")
        assert "[red]x[/]" in text(app, "Static")

    manifests = (evolved(kind, "Old.", awkward, name=awkward, detail=awkward) for kind in ("skill", "code"))
    drive([Listed(RunFolder(example_folder), manifest) for manifest in manifests], script)


def test_review_needs_a_terminal(cli):
    ran = cli("review")
    assert (ran.code, "needs a terminal" in ran.err) == (2, True)


def test_the_reviewer_is_told_which_checkout_a_promotion_would_change(example_folder, evolved):
    skill = Text(kind="skill", name="body", path="SKILL.md", line=1, parts={"body": "Old."}, text="Old.")
    subject = TextSubject(kind="skill", name="body", repo="/their/checkout", text=skill, part="body")
    folder = RunFolder(Path("theirs"))
    folder.write(SPEC, RunFolder(example_folder).read(SPEC, EvolveSpec).model_copy(update={"subject": subject}))

    async def script(app, pilot):
        await pilot.press("p")
        await until(pilot, lambda: isinstance(app.screen, Question))
        assert "write its body (skill) into /their/checkout?" in text(app, "Static")

    drive([Listed(folder, evolved("skill", "Old.", "New."))], script)
