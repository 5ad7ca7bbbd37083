from datetime import UTC, datetime
from io import StringIO

from pupil import pupil
from rich.console import Console

from evolution import solve
from evolution.models.budget import Budget, Limits
from evolution.models.events import Notice
from evolution.models.journal import Usage
from evolution.prover.results import Step
from evolution.report.progress import Tracker, proof_tree

PROBLEM = "A crate holds 7 bags of 99 nuts. Mice eat 11 nuts. How many nuts are left?"


def drawn(view):
    console = Console(file=StringIO(), width=80)
    console.print(view)
    return console.file.getvalue()


def test_the_display_shows_the_spend_and_the_gap_that_is_being_worked_on(serve):
    tracker, script, frames = Tracker(print), pupil(plain=0), []
    server = serve(lambda chat: frames.append(drawn(tracker.view())) or script(chat))
    solve(PROBLEM, model="openai/scripted", api_base=server.url, watcher=tracker, max_calls=4)
    assert "tree search: 4 calls" in frames[-1]
    assert any("── 1 gap The crate holds 7 * 99 = 694 nuts." in frame for frame in frames)


def test_a_pipe_gets_plain_lines(serve, cli):
    ran = cli("solve", PROBLEM, server=serve(pupil(plain=1)))
    assert "  bridge generated: 2 steps\n" in ran.err
    assert not {"\x1b", "\r"} & set(ran.err)


def test_a_long_chain_keeps_a_line_a_step_and_its_text_as_text(awkward):
    steps = [Step(text=f"[red]x[/] \x1b {awkward}", status="anchor", premises=tuple(range(n))) for n in range(40)]
    lines = drawn(proof_tree(steps)).splitlines()
    assert len(lines) == 41
    assert r"40 anchor [red]x[/] \x1b" in lines[-1]


def test_a_flood_of_notices_is_counted_and_not_printed():
    tracker = Tracker((lines := []).append)
    tracker.started("run", Budget(Limits(), Usage()), None)
    for number in range(1000):
        tracker.notice(Notice(kind="retry", detail=str(number), time=datetime.now(UTC)))
    assert lines == ["Run run", *(f"  retry: {number}" for number in range(5))]
    assert tracker.line().endswith("retry ×1,000")
