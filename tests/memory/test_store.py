import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from evolution.errors import Failure, InputError
from evolution.memory import upkeep
from evolution.memory.index import Index
from evolution.memory.lessons import LONGEST_TEXT, Lesson
from evolution.memory.store import Memory
from evolution.memory.upkeep import Learnt, learn


def lesson(situation, technique="Divide.", domain="math", outcome="worked"):
    return Lesson.of(domain, situation, technique, outcome, problem=situation)


TRAIN = lesson("A train covers 120 km in 2 hours. Find its speed.")
COINS = lesson("Two coins are tossed. How likely are two heads?", "Count outcomes.")
PRIMES = lesson("Prove that there are infinitely many primes.", "Contradiction.")


def entries(home):
    with Memory.of(home) as memory:
        return {entry.lesson.id: entry for entry in memory.entries()}


def test_a_lesson_is_short_and_on_one_line():
    long = lesson("Start.\n" + "filler \ud800 " * 500 + "End?")
    assert len(long.situation) <= LONGEST_TEXT
    assert long.situation.startswith("Start. filler") and long.situation.endswith("End?")


def test_a_search_finds_what_is_alike_and_nothing_else():
    index = Index([COINS, TRAIN, PRIMES])
    assert index.search("What is the speed of a bus that covers 90 km?", "math") == [TRAIN]
    assert index.search("volcano") == index.search("") == Index([]).search("speed") == []


def test_a_lesson_is_never_found_for_the_problem_that_taught_it():
    assert Index([TRAIN]).search(TRAIN.situation, "math", problem=TRAIN.situation) == []


def test_its_own_domain_comes_first_and_code_is_kept_apart():
    math, physics, code = (lesson(TRAIN.situation, domain=domain) for domain in ("math", "physics", "code"))
    index = Index([math, physics, code])
    assert index.search("train speed", "physics") == [physics, math]
    assert index.search("train speed", "math") == [math, physics]
    assert index.search("train speed", "code") == [code]


def test_of_two_equal_matches_the_proven_one_comes_first():
    proven = lesson("A train covers 9 km in 3 hours. Find its speed.").model_copy(update={"tier": "long-term"})
    assert Index([TRAIN, proven]).search("train") == [proven, TRAIN]


@pytest.mark.parametrize("text", ["'); DROP TABLE lessons; --", 'NEAR("a" b*) OR -', "42", "\x1b[2J\x00"])
def test_any_text_is_only_text(tmp_path, text):
    learn(tmp_path, "run", [odd := lesson(text, text)])
    assert entries(tmp_path)[odd.id].lesson == odd
    assert TRAIN in Index([odd, TRAIN]).search(f"{text} train")


def test_use_moves_a_lesson_between_tiers(tmp_path):
    learn(tmp_path, "first", [TRAIN, COINS, PRIMES])
    learn(tmp_path, "second", [], [(TRAIN.id, True)] * 2 + [(COINS.id, False)] * 3 + [("forgotten", True)])
    found = {id: (entry.score, entry.uses, entry.lesson.tier) for id, entry in entries(tmp_path).items()}
    assert found == {TRAIN.id: (4, 2, "long-term"), COINS.id: (-3, 3, "archived"), PRIMES.id: (0, 0, "working")}
    learn(tmp_path, "third", [], [(TRAIN.id, False)])
    with Memory.of(tmp_path) as memory:
        assert set(memory.thaw(memory.freeze())) == {TRAIN, PRIMES}


def test_the_stalest_lesson_leaves_a_full_working_tier_until_it_is_taught_again(tmp_path, monkeypatch):
    monkeypatch.setattr(upkeep, "MOST_WORKING", 2)

    def archived_after(run, taught):
        learn(tmp_path, run, [taught])
        return [id for id, entry in entries(tmp_path).items() if entry.lesson.tier == "archived"]

    found = [archived_after(*step) for step in zip("abcd", [TRAIN, COINS, PRIMES, TRAIN], strict=True)]
    assert found == [[], [], [TRAIN.id], [COINS.id]]


def test_duplicates_merge_and_related_lessons_are_linked(tmp_path):
    twin = lesson("A train covers 300 km in 5 hours. Find its speed.")
    failed = lesson(twin.situation, outcome="failed")
    assert learn(tmp_path, "run", [TRAIN, COINS, twin, failed, TRAIN]) == Learnt(added=3, merged=2)
    found = entries(tmp_path)
    assert found[TRAIN.id].lesson.problems == (TRAIN.situation, twin.situation)
    assert [found[each.id].related for each in (TRAIN, failed, COINS)] == [(failed.id,), (TRAIN.id,), ()]


def test_a_run_learns_once(tmp_path):
    learn(tmp_path, "first", [TRAIN])
    for _ in range(2):
        learn(tmp_path, "second", [COINS], [(TRAIN.id, True)])
    assert entries(tmp_path)[TRAIN.id].score == 2


def test_a_snapshot_outlasts_learning_but_not_forgetting(tmp_path):
    learn(tmp_path, "first", [TRAIN])
    with Memory.of(tmp_path) as memory:
        snapshot = memory.freeze()
        learn(tmp_path, "second", [COINS, lesson(TRAIN.situation + " ")], [(TRAIN.id, False)] * 3)
        assert memory.thaw(snapshot) == [TRAIN]
        with pytest.raises(InputError, match="no lesson 'typo'"):
            memory.forget([TRAIN.id, "typo"])
        assert memory.thaw(snapshot) == [TRAIN]
        memory.forget([TRAIN.id])
        with pytest.raises(InputError, match="have been forgotten"):
            memory.thaw(snapshot)


def test_runs_that_learn_at_once_lose_nothing(tmp_path):
    learn(tmp_path, "first", [TRAIN])
    with ThreadPoolExecutor(8) as pool:
        learnt = list(pool.map(lambda run: learn(tmp_path, str(run), [COINS], [(TRAIN.id, True)]), range(8)))
    assert sum(each.added for each in learnt) == 1
    assert entries(tmp_path)[TRAIN.id].score == 16


def test_a_newer_store_is_refused(tmp_path):
    learn(tmp_path, "run", [TRAIN])
    connection = sqlite3.connect(tmp_path / Memory.FILE)
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    with pytest.raises(Failure, match="format 99"):
        Memory.of(tmp_path)
