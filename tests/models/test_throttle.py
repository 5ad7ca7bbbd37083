import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from chat_server import Fault

from evolution.models.calls import Transient
from evolution.models.events import EVENTS, EventLog, read_events
from evolution.models.throttle import Throttle


@pytest.fixture
def told():
    return []


@pytest.fixture
def throttle(monkeypatch, told):
    monkeypatch.setattr("evolution.models.throttle.RAMP_SECONDS", 0)
    return Throttle(64, told.append, threading.Event())


def limits(throttle, admitted, rounds):
    """Fill the throttle, round after round, before a provider that admits so many. Gives each round's limit."""
    for _ in range(rounds):
        yield throttle.limit
        with ExitStack() as flying:
            for _ in range(min(throttle.limit, admitted)):
                flying.enter_context(throttle.slot())
            while throttle.limit > admitted:
                with suppress(Transient), throttle.slot():
                    raise Transient("429", overloaded=True)


@pytest.mark.parametrize("admitted", [1, 5, 16, 40])
def test_the_limit_settles_on_the_providers_and_seldom_tries_more(throttle, told, admitted):
    _, *later = limits(throttle, admitted, 200)
    assert set(later) == {admitted, admitted + 1}
    assert later.count(admitted + 1) <= 10
    assert told == [f"lowered from 64 to {admitted} calls in flight"]


def test_the_limit_recovers_when_the_provider_does(throttle, told):
    assert list(limits(throttle, 4, 100))[-1] in (4, 5)
    assert list(limits(throttle, 100, 45))[-1] == 64
    assert told[-1].endswith("to 64 calls in flight")


def test_other_faults_leave_the_limit_alone(throttle):
    with suppress(Transient), throttle.slot():
        raise Transient("500")
    assert throttle.limit == 64


def test_a_lone_call_that_is_told_to_wait_holds_back_the_others(throttle):
    started = time.monotonic()
    with suppress(Transient), throttle.slot():
        raise Transient("429", 0.2, overloaded=True)
    with throttle.slot():
        assert time.monotonic() - started >= 0.2


def test_the_user_sees_the_change_and_the_run_keeps_it(serve, cli, quick_retries):
    replies = iter([Fault(429)])
    ran = cli("solve", "What is 2 + 2?", "--max-calls", 2, server=serve(lambda chat: next(replies, "4")))
    [notice] = read_events(next(Path("output/runs").iterdir()))
    assert (notice.kind, notice.detail) == ("concurrency", "openai/scripted: lowered from 8 to 4 calls in flight")
    assert notice.detail in ran.err


def test_a_resumed_run_does_not_repeat_its_events(tmp_path):
    shown = []
    EventLog(tmp_path, shown.append)("stop-loss", "once")
    resumed = EventLog(tmp_path, shown.append)
    resumed("stop-loss", "once")
    resumed("compaction", "new")
    with (tmp_path / EVENTS).open("a") as log:
        log.write('{"kind": "torn')
    assert [notice.detail for notice in read_events(tmp_path)] == [notice.detail for notice in shown] == ["once", "new"]
