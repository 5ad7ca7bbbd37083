"""Whatever can hang runs apart, under a clock, and through the journal."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from evolution.checks import Checker, same_answer
from evolution.checks.isolated import sandbox, worker
from evolution.errors import Failure


@pytest.fixture
def fresh_pool(monkeypatch):
    pool = worker._Pool()
    monkeypatch.setattr(worker, "_pool", pool)
    yield
    pool.close()


@pytest.mark.parametrize("huge", ["9^9^9^9", "1E99999999"])
def test_eight_threads_grade_as_if_serial(huge):
    pairs = [(rf"{n}\sqrt{{2}}", rf"\sqrt{{{2 * n * n}}}") for n in range(2, 8)] + [("1", huge), ("x", "x + 1")]
    started = time.monotonic()
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(lambda pair: same_answer(*pair), pairs)) == [True] * 6 + [False] * 2
    assert time.monotonic() - started < 30


def test_a_time_out_is_no_match_and_the_next_question_is_answered(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(worker, "SECONDS", 0.2)
        assert not same_answer("1", "(10^9)!")
    assert same_answer("2x", "x + x")


@pytest.mark.parametrize("command", [[sys.executable, "-c", "raise SystemExit(1)"], ["no-such-interpreter"]])
def test_a_worker_that_crashes_or_cannot_start_is_a_failure(command, fresh_pool, monkeypatch):
    monkeypatch.setattr(worker, "COMMAND", command)
    with pytest.raises(Failure, match="checker's process"):
        same_answer("2x", "x + x")


def test_a_replay_needs_no_worker(fresh_pool, monkeypatch):
    journal = {}

    def run(remember):
        checker = Checker(remember)
        return checker.steps("", ["3 + 4 = 7", "x + x = 2x"]), checker.code("1 < 2")

    recorded = run(lambda key, compute: journal.setdefault(key, compute()))
    monkeypatch.setattr(worker._pool, "exchange", None)
    assert run(lambda key, compute: journal[key]) == recorded
    assert len(journal) == 2  # plain arithmetic is not journalled


def test_a_script_with_no_main_guard_works_and_loads_no_heavy_library(tmp_path):
    script = tmp_path / "grade.py"
    script.write_text(
        "import sys\nfrom evolution.checks import same_answer\n"
        "print(same_answer('2x', 'x + x'), {'sympy', 'pint', 'pydantic_monty'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, script], cwd=tmp_path, text=True) == "True set()\n"


def test_an_answer_is_never_run_as_code(tmp_path):
    target = tmp_path / "ran"
    assert not same_answer("1", f"open({str(target)!r}, 'w').write('x')")
    assert not target.exists()


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ("import math\nprint('noise')\nmath.gcd(12, 18) == 6", "consistent"),
        ("sum(range(5)) == 11", "refuted"),
        ("assert 2 + 2 == 5", "refuted"),
        ("1", "undecided"),
        ("x = (", "undecided"),
        ("1 / 0", "undecided"),
        ("import sympy", "undecided"),
        ("while True: pass", "undecided"),
        ("9**9**9**9 > 0", "undecided"),
    ],
)
def test_code(source, status, monkeypatch, capfd):
    monkeypatch.setattr(sandbox, "SECONDS", 0.3)
    assert Checker().code(source).status == status
    assert capfd.readouterr().out == ""


def test_code_cannot_read_files(tmp_path):
    (tmp_path / "note").write_text("x")
    assert Checker().code(f"open({str(tmp_path / 'note')!r}).read() == 'x'").status == "undecided"
