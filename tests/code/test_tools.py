import pytest
from shop import BUG, FIX, FIXED, SOURCE

from evolution.code.agent import Step, compacted
from evolution.code.tools import Toolbox
from evolution.models import process


@pytest.fixture
def tools(lab, examiner):
    return Toolbox(lab, examiner, {"prices.py": SOURCE})


def test_the_tools_see_the_edits_so_far(tools):
    assert tools.use("edit", {"path": "./prices.py", "old": BUG, "new": FIX}) == "Edited."
    assert tools.files == {"prices.py": FIXED}
    assert tools.use("search", {"pattern": "sum.* - "}) == f"prices.py:14:    return {FIX}"
    assert tools.use("read", {"path": "prices.py", "start": "3"}) == FIXED.split("\n", 2)[2].rstrip()
    listed = tools.use("list_files", {}).split()
    assert "test_repro.py" in listed
    assert not [name for name in listed if ".git" in name or "secret" in name]


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("read", {"path": "link.txt"}, "outside"),
        ("read", {"path": "door/secret.txt"}, "outside"),
        ("read", {"path": "../../base/prices.py"}, "outside"),
        ("read", {"path": ".git"}, "outside"),
        ("list_files", {"path": "door"}, "outside"),
        ("search", {"pattern": "SECRET"}, "nothing was found"),
        ("search", {"pattern": "("}, "Unmatched"),
        ("read", {"path": "nowhere.py"}, "there is no"),
        ("read", {}, "path"),
        ("edit", {"path": "test_repro.py", "old": "3", "new": "7"}, "may not be changed"),
        ("edit", {"path": "prices.py", "old": "absent", "new": ""}, "not in the file"),
        ("edit", {"path": "prices.py", "old": "discount", "new": ""}, "times"),
        ("shell", {}, "no tool"),
    ],
)
def test_a_tool_that_fails_says_why_and_what_to_try(tools, tool, arguments, cause):
    result = tools.use(tool, arguments)
    assert cause in result
    assert "Hint: " in result
    assert tools.files == {"prices.py": SOURCE}


def test_a_tool_has_a_time_limit(tools, monkeypatch):
    monkeypatch.setattr(process, "run", lambda *_, timeout, **__: process.Finished(-9, b"", b"", "time"))
    assert "took over 120 seconds. Hint: " in tools.use("search", {"pattern": "slow"})


def test_old_steps_are_cut_to_a_line_and_the_last_stays_whole():
    steps = [Step(f"read {number}", "line\n" * 200) for number in range(8)]
    history, first_whole = compacted(steps, 3000)
    assert len(history) <= 3000
    assert all(f"> read {number}" in history for number in range(8))
    assert history.count("line\n" * 199) == 8 - first_whole >= 1
