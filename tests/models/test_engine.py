import itertools
import sqlite3
import threading
import time

import dspy
import pytest
from chat_server import Fault, Say

from evolution.errors import Failure, InputError, ModelChanged, OutOfBudget
from evolution.models.adapter import Miss
from evolution.models.engine import metered, sampling
from evolution.models.journal import Journal
from evolution.settings import Settings

# Built once: Python 3.11's parser, which reads signatures, is not safe in several threads at a time.
PREDICT = dspy.Predict("question -> answer", max_tokens=10)


def ask(engine, question="q", sample=0):
    with engine.active(), sampling(sample):
        return PREDICT(question=question).answer


def ask_many(engine, count):
    with engine.active():
        return engine.map(lambda n: PREDICT(question=f"question {n}").answer, range(count))


def test_a_reply_is_paid_for_once_across_runs(serve, engine):
    server = serve(lambda chat: "4")
    first, second = engine(server, "first"), engine(server, "second")
    assert [ask(first), ask(first), ask(second)] == ["4"] * 3
    assert len(server.chats) == 1
    assert (first.journal.usage("first").calls, second.journal.usage("second").reused) == (1, 1)


def test_identical_requests_in_flight_are_paid_for_once(serve, engine):
    server = serve(lambda chat: time.sleep(0.05) or "4")
    shared = engine(server)
    with metered() as meter:
        assert shared.map(lambda _: ask(shared), range(8)) == ["4"] * 8
    assert (len(server.chats), meter.calls, len(meter.asked)) == (1, 1, 8)


def test_two_servers_under_one_name_share_nothing(serve, engine):
    assert [ask(engine(serve(lambda chat, reply=reply: reply))) for reply in "ab"] == ["a", "b"]


def test_four_samples_are_four_calls_and_come_back_the_same(serve, engine):
    counter = itertools.count()
    server = serve(lambda chat: f"reply {next(counter)}")
    first = [ask(engine(server), sample=n) for n in range(4)]
    assert [ask(engine(server, "again"), sample=n) for n in range(4)] == first
    assert len(set(first)) == len(server.chats) == 4


@pytest.mark.parametrize("fault", [Fault(429), Fault(500), Fault(503), Fault(), Fault(hang=1), Fault(401, drip=20)])
def test_passing_faults_are_retried(serve, engine, fault):
    faults = iter([fault, fault])
    assert ask(engine(serve(lambda chat: next(faults, "4")), timeout=0.5)) == "4"


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{}",
        b'{"choi',
        b"<html>Down</html>",
        b'{"error": "overloaded"}',
        b'{"choices": []}',
        b'{"choices": [{"finish_reason": "error", "message": {"role": "assistant", "content": ""}}]}',
    ],
)
def test_an_outage_under_http_200_is_retried_and_never_recorded_as_a_reply(serve, engine, body):
    replies = iter([Fault(200, body=body), "4"])
    assert ask(engine(serve(lambda chat: next(replies)))) == "4"


def test_a_number_in_a_variable_is_not_taken_for_a_key(serve, engine, monkeypatch):
    monkeypatch.setenv("EVOLVE_MAX_TOKENS", "10000000")
    assert ask(engine(serve(lambda chat: "10000000"))) == "10000000"


def test_retry_after_is_honoured(serve, engine):
    times, replies = [], iter([Fault(429, headers={"Retry-After": 1}), "4"])
    assert ask(engine(serve(lambda chat: times.append(time.monotonic()) or next(replies)))) == "4"
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize(("status", "attempts"), [(401, 1), (400, 1), (404, 1), (429, 8)])
def test_a_lasting_fault_is_a_failure_and_stops_all_further_calls(serve, engine, status, attempts):
    server = serve(lambda chat: Fault(status))
    broken = engine(server)
    for question in "ab":
        with pytest.raises(Failure, match=f"HTTP {status}"):
            ask(broken, question)
    assert len(server.chats) == attempts


def test_a_cut_off_reply_is_asked_for_again_with_more_room_and_both_are_journalled(serve, engine):
    server = serve(lambda chat: Say("4", finish="length" if chat.body["max_completion_tokens"] == 80 else "stop"))
    run, events = engine(server), []
    run.event = lambda kind, detail: events.append(kind)
    assert ask(run) == ask(run) == ask(engine(server, "again")) == "4"
    assert (len(server.chats), events) == (2, ["cut off"])


@pytest.mark.parametrize(("window", "rooms"), [(None, [80, 160]), (1024, [80, 124])])
def test_a_reply_that_is_cut_off_twice_is_a_miss(serve, engine, window, rooms):
    usage = {"prompt_tokens": 900, "completion_tokens": 80}
    server = serve(lambda chat: Say("The answer is 4", finish="length", extra={"usage": usage}))
    with pytest.raises(Miss, match="cut off"):
        ask(engine(server, context_window=window))
    assert [chat.body["max_completion_tokens"] for chat in server.chats] == rooms


def test_the_second_try_stays_within_the_limits(serve, engine):
    server = serve(lambda chat: Say("The answer is 4", finish="length"))
    with pytest.raises(OutOfBudget):
        ask(engine(server, max_calls=1))
    assert len(server.chats) == 1


def test_a_request_too_long_for_the_window_is_a_miss(serve, engine):
    with pytest.raises(Miss):
        ask(engine(serve(lambda chat: Fault(400, "the request exceeds the available context size"))))


def test_the_call_limit_counts_failed_requests_and_carries_over(serve, engine):
    counter = itertools.count()
    server = serve(lambda chat: Fault(500) if next(counter) % 3 == 0 else "4")
    for _ in range(2):
        with pytest.raises(OutOfBudget, match="--max-calls 10"):
            ask_many(engine(server, max_calls=10), 40)
    assert len(server.chats) == 10


@pytest.mark.parametrize(("limit", "value", "spent"), [("max_tokens", 900, "tokens"), ("max_cost", 0.002, "cost")])
def test_token_and_money_limits_hold_with_calls_in_flight(serve, engine, limit, value, spent):
    limited = engine(serve(lambda chat: "word " * 60), model="openai/gpt-4o", **{limit: value})
    with pytest.raises(OutOfBudget):
        ask_many(limited, 40)
    assert value / 3 < getattr(limited.journal.usage("run"), spent) <= value


def test_no_call_starts_after_the_time_limit(serve, engine):
    server = serve(lambda chat: "4")
    with pytest.raises(OutOfBudget, match="--max-minutes"):
        ask(engine(server, max_minutes=0))
    assert not server.chats


def test_an_unknown_price_is_not_taken_as_free(serve, engine):
    server = serve(lambda chat: "4")
    with pytest.raises(InputError, match="no known price"):
        engine(server, max_cost=1)
    unpriced = engine(server)
    ask(unpriced)
    assert unpriced.journal.usage("run").cost is None


def test_concurrency_is_reached_and_not_passed(serve, engine):
    together, inside, most = threading.Barrier(3, timeout=10), [], []

    def script(chat):
        inside.append(1)
        together.wait()
        most.append(len(inside))
        inside.pop()
        return "4"

    wide = engine(serve(script), concurrency=3)
    wide.map(lambda n: wide.map(lambda m: ask(wide, f"{n} {m}"), range(3)), range(3))
    assert max(most) == 3


def test_a_fact_is_settled_once_for_a_run(serve, engine):
    server = serve(lambda chat: "4")
    assert engine(server).remember("slow check", lambda: "timed out") == "timed out"
    assert engine(server).remember("slow check", lambda: "finished") == "timed out"
    assert engine(server, "other").remember("slow check", lambda: "finished") == "finished"


def test_a_newer_journal_is_refused_and_left_alone(tmp_path):
    path = tmp_path / Journal.FILE
    sqlite3.connect(path).execute("PRAGMA user_version = 99").connection.close()
    before = path.read_bytes()
    with pytest.raises(Failure, match="format 99"):
        Journal(path)
    assert path.read_bytes() == before


def test_one_providers_key_is_not_sent_to_anothers_server():
    settings = Settings(model="openai/a", api_base="http://127.0.0.1:9/v1", reflection_model="anthropic/b")
    assert settings.connect(reflection=True)["reflection"].identity.address == "anthropic"


@pytest.mark.parametrize("address", ["http://user:secret@127.0.0.1:9/v1", "http://127.0.0.1:9/v1?key=secret"])
def test_an_address_with_a_secret_is_refused(address):
    with pytest.raises(InputError) as refusal:
        Settings(model="openai/a", api_base=address).connect()
    assert "secret" not in str(refusal.value)


def test_when_another_model_answers_to_the_name_the_run_stops_and_old_replies_are_not_reused(serve, engine):
    behind = ["old"]
    server = serve(lambda chat: Say(behind[-1], extra={"model": behind[-1]}))
    ask(engine(server, "earlier"), "a")
    behind.append("new")
    mixed = engine(server, "mixed")
    assert ask(mixed, "a") == "old"
    for sitting in (mixed, engine(server, "mixed")):
        with pytest.raises(ModelChanged, match="as old, then as new"):
            ask(sitting, "b")
    assert [ask(engine(server, "later"), question) for question in "ab"] == ["new", "new"]
    assert len(server.chats) == 3
    assert [call.reply.text for call in mixed.journal.calls("earlier")] == ["old"]


def test_near_a_limit_a_call_gets_less_room_and_a_whole_reply_is_kept(serve, engine):
    server = serve(lambda chat: "4")
    assert ask(engine(server, max_tokens=150)) == ask(engine(server, "unlimited")) == "4"
    assert [chat.body["max_completion_tokens"] for chat in server.chats] == [20]


def test_a_reply_cut_off_for_want_of_budget_is_paid_for_but_is_no_miss(serve, engine):
    server = serve(lambda chat: Say("4", finish="length" if chat.body["max_completion_tokens"] < 80 else "stop"))
    short = engine(server, max_tokens=150)
    with pytest.raises(OutOfBudget, match="--max-tokens 150"):
        ask(short)
    assert short.journal.usage("run").tokens > 0
    assert ask(engine(server, "unlimited")) == "4"
