"""What both optimizers owe to any objective, and what they put on record."""

import math
import threading
from functools import partial
from itertools import count

import pytest
from pupil import chance, is_reflection

from evolution.optimize.gepa import run_gepa
from evolution.optimize.mipro import run_mipro
from evolution.prompts import Prompt


def climber(proposal=lambda number: f"Level {number}"):
    """A model that is right on two tasks in ten at level 0, and on two more at each level."""
    numbers = count(1)

    def script(chat):
        if is_reflection(chat):
            return proposal(next(numbers))
        level, task = int(chat.system.split()[1]), int(chat.user.split()[-1])
        return "right" if task % 10 < 2 + 2 * level else "wrong"

    return script


def test_each_race_records_its_parent_and_the_tokens_spent(search, serve):
    contest = search(run_gepa, serve(climber()), allowance=200)
    summary = contest.summary("gepa")
    first, *later = summary.entries
    assert summary.baseline_score == 0.2
    assert first.parent == contest.baseline.hash
    assert first.hash in {entry.parent for entry in later}
    spent = [entry.tokens for entry in summary.entries]
    assert spent == sorted(set(spent))
    assert 0 < spent[-1] <= summary.tokens == contest.evaluator.engine.budget.tokens


def test_nothing_is_spent_on_demos_that_cannot_ship(search, serve):
    server = serve(climber())
    contest = search(run_mipro, server, takes_demos=False)
    assert contest.best != contest.baseline
    assert not any(chat.demos for chat in server.chats)
    assert all(int(chat.user.split()[-1]) < 20 for chat in server.chats if not is_reflection(chat))


def test_a_long_text_is_briefed_and_has_room_to_be_rewritten_whole(optimizer, search, serve):
    body = "\nA line of the skill." * 400
    server = serve(climber(lambda number: f"Level {number}{body}"))
    traits = {"length_limit": lambda name: 9000, "briefing": lambda name: "It is a skill.", "takes_demos": False}
    contest = search(optimizer, server, f"Level 0{body}", allowance=60, **traits)
    assert contest.best != contest.baseline
    assert contest.best.predictors["reply"].instructions.endswith(body)
    for chat in filter(is_reflection, server.chats):
        assert "It is a skill." in chat.text
        assert "9000 characters" in chat.text
        assert "a few sentences" not in chat.text
        assert 9000 / 2 < chat.body["max_completion_tokens"] < 8192


def test_demos_that_change_nothing_are_given_up_after_one_fair_trial(search, serve):
    server = serve(climber())
    contest = search(run_mipro, server, "Level 0" + " and so on" * 40, allowance=300, validation=30)
    raced = {
        chat.text.removesuffix(chat.user) for chat in server.chats if chat.demos and int(chat.user.split()[-1]) < 30
    }
    assert len(raced) == 1
    assert contest.best.predictors["reply"] == Prompt(instructions="Level 3")


@pytest.mark.parametrize(("padding", "wins"), [(0, True), (1900, False)])
def test_one_more_item_does_not_pay_for_a_much_longer_prompt(search, serve, padding, wins):
    def script(chat):
        return "right" if int(chat.user.split()[-1]) < 10 + chat.system.startswith("New") else "wrong"

    def offer(contest):
        contest.token_ratio = math.inf
        contest.offer(contest.baseline.changed("reply", instructions="New" + "." * padding))

    contest = search(offer, serve(script))
    assert (contest.best != contest.baseline) == wins


def test_mipro_asks_for_its_proposals_at_once_and_ends_the_same(search, serve):
    together = threading.Barrier(3, timeout=10)

    def script(chat, wait):
        if not is_reflection(chat):
            return climber()(chat)
        wait()
        return f"Level {int(4 * chance(chat.text))}"

    serial, parallel = (
        search(run_mipro, serve(partial(script, wait=wait)), concurrency=concurrency, takes_demos=False)
        for concurrency, wait in ((1, lambda: None), (8, together.wait))
    )
    assert serial.summary("miprov2") == parallel.summary("miprov2")
    assert serial.best != serial.baseline
