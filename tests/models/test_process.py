import sys
import time
from contextlib import suppress

import psutil
import pytest

from evolution.models.process import run


def ends(pid):
    with suppress(psutil.NoSuchProcess):
        for _ in range(200):
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
            time.sleep(0.01)
        return False
    return True


def test_input_output_and_status_pass_through():
    done = run(["sh", "-c", "cat; echo oops >&2; exit 3"], stdin=b"x" * 1_000_000, timeout=20)
    assert (done.status, len(done.out), done.err, done.passed) == (3, 1_000_000, b"oops\n", None)


@pytest.mark.parametrize("detached", [False, True])
def test_a_timeout_kills_the_children_too(detached):
    code = f"import subprocess as s; p = s.Popen(['sleep', '60'], start_new_session={detached}); print(p.pid); p.wait()"
    done = run([sys.executable, "-Suc", code], timeout=1)
    assert done.passed == "time"
    assert ends(int(done.out))


def test_a_child_left_behind_neither_holds_the_call_nor_survives_it():
    done = run(["sh", "-c", "sleep 60 & echo $!"], timeout=30)
    assert (done.status, done.passed) == (0, None)
    assert ends(int(done.out))


def test_a_program_that_closes_its_streams_still_times_out():
    assert run(["sh", "-c", "exec sleep 60 >&- 2>&-"], timeout=0.2).passed == "time"


def test_endless_output_is_stopped_at_the_bound():
    done = run(["yes"], timeout=30, most_bytes=1000)
    assert (done.passed, len(done.out)) == ("output", 1000)
