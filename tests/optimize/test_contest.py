"""What both optimizers owe to any objective, and what they put on record."""

from itertools import count

from pupil import is_reflection

from evolution.optimize.gepa import run_gepa
from evolution.optimize.mipro import run_mipro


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
