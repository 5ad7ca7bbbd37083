import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evolution.errors import InputError
from evolution.optimize.racing import challenge, race


def field(skills, items, seed=0):
    """Right-or-wrong scores, a row for each skill, on items of which many are too easy or too hard to tell."""
    rng = np.random.default_rng(seed)
    logits = np.array(skills)[:, None] + rng.normal(0, 4, items)
    return (rng.logistic(size=logits.shape) < logits).astype(float)


def race_on(table, **options):
    return race(range(len(table)), range(table.shape[1]), table.item, **options)


def challenge_on(table, **options):
    return challenge(0, 1, range(table.shape[1]), table.item, **options)


def points_lost(table, winner):
    return 100 * (table.mean(axis=1).max() - table[winner].mean())


def test_a_large_field_is_raced_cheaply_and_won_by_nearly_the_best():
    tables = [field(np.random.default_rng(seed).normal(0, 0.7, 60), 300, seed) for seed in range(12)]
    results = [race_on(table) for table in tables]
    assert np.mean([result.evaluations for result in results]) < 60 * 300 / 12
    assert np.mean([points_lost(table, result.winner) for table, result in zip(tables, results, strict=True)]) < 1


def test_forty_evaluations_choose_better_than_an_even_split():
    tables = [field(np.random.default_rng(seed).normal(0, 1.5, 5), 40, seed) for seed in range(300)]
    raced = np.mean([points_lost(table, race_on(table, budget=40).winner) for table in tables])
    assert raced < np.mean([points_lost(table, table[:, :8].sum(axis=1).argmax()) for table in tables])


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (100, 0), (0.001, -5)])
def test_continuous_scores_are_raced_on_any_scale(scale, offset):
    rng = np.random.default_rng(0)
    table = rng.uniform(0.2, 0.7, 100) + rng.normal(0, 0.03, (6, 100)) + np.c_[[0, 0.02, 0.01, 0.08, 0, 0.03]]
    result = race_on(table * scale + offset)
    assert result.winner == 3
    assert result.evaluations < table.size / 2


@pytest.mark.parametrize("run", [race_on, challenge_on])
@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.integers(2, 12), st.integers(1, 30), st.none() | st.integers(0, 80), st.integers(0, 1000))
def test_what_is_reported_was_measured_once_and_within_the_budget(run, candidates, items, budget, seed):
    table, asked = field([0] * candidates, items, seed), []

    def recording(function, pairs):
        asked.extend(pairs)
        return map(function, pairs)

    result = run(table, seed=seed, budget=budget, map=recording)
    reported = {(c, item): value for c, measured in enumerate(result.scores) for item, value in measured.items()}
    assert reported == {pair: table[pair] for pair in asked}
    assert result.evaluations == len(asked) <= (table.size if budget is None else budget)


@pytest.mark.parametrize("run", [race_on, challenge_on])
def test_the_result_depends_on_the_seed_and_not_on_concurrency(run):
    table = field([0, 0.5, 0.2, -1], 100)
    with ThreadPoolExecutor(4) as pool:
        assert run(table, seed=1, budget=90, map=pool.map) == run(table, seed=1, budget=90)
    assert run(table, seed=1, budget=90) != run(table, seed=2, budget=90)


@pytest.mark.parametrize("budget", [None, 40])
@pytest.mark.parametrize(
    ("levels", "winner"), [([0, 0, 0, 0], 0), ([1, 1, 1, 1, 1], 0), ([0.2, 0.9, 0.5, 0.9], 1), ([0, 0, 1, 1, 1, 0], 2)]
)
def test_ties_go_to_the_earlier_candidate(levels, winner, budget):
    assert race_on(np.outer(levels, np.ones(30)), budget=budget).winner == winner


def test_a_tie_on_different_items_goes_to_the_earlier_candidate():
    table = np.array([[1.0, 0.0] * 5, [0.0, 1.0] * 5])
    assert race_on(table).winner == challenge_on(table).winner == 0


def test_the_winner_is_the_candidate_itself_even_if_unhashable():
    candidates = [{"skill": 0}, {"skill": 1}, {"skill": 0}]
    result = race(candidates, [[n] for n in range(20)], lambda candidate, item: candidate["skill"])
    assert result.winner is candidates[1]
    assert result.index == 1


def test_a_lone_candidate_wins_for_free():
    result = race(["only"], range(10), lambda candidate, item: 1)
    assert (result.winner, result.evaluations) == ("only", 0)


@pytest.mark.parametrize(("skills", "winner"), [([-2, 2], 1), ([2, -2], 0)])
def test_a_clear_challenge_ends_early(skills, winner):
    result = challenge_on(field(skills, 300))
    assert result.winner == winner
    assert result.evaluations < 100
    assert result.scores[0].keys() == result.scores[1].keys()


def test_challenges_with_one_seed_reuse_the_incumbents_items():
    first, second = (challenge_on(field([1, 0], 300, seed)).scores[0].keys() for seed in (0, 1))
    assert first <= second or second <= first


def test_history_leads_a_challenge_to_the_few_items_that_tell():
    table = np.ones((2, 300))
    table[0, :10] = 0
    history = [dict(enumerate(row)) for row in table[[0, 1, 1]]]
    assert challenge_on(table, budget=20).winner == 0
    assert challenge_on(table, budget=20, history=history).winner == 1


def test_a_weak_incumbents_own_scores_do_not_put_its_lucky_items_first():
    table = np.ones((2, 60))
    table[0, 24:] = table[1, :24:4] = 0
    assert challenge_on(table, history=[dict(enumerate(table[0]))]).winner == 1


@pytest.mark.parametrize(
    ("table", "budget", "message"),
    [
        (np.ones((0, 3)), None, "0 candidates"),
        (np.ones((3, 0)), None, "0 items"),
        (np.ones((3, 3)), -1, "budget is -1"),
        (np.array([[1], [math.nan]]), None, "Candidate 1 scored nan on item 0"),
    ],
)
def test_unusable_input_is_refused(table, budget, message):
    with pytest.raises(InputError, match=message):
        race_on(table, budget=budget)


def test_a_failing_scorer_stops_the_race():
    with pytest.raises(ZeroDivisionError):
        race([1, 0], range(5), lambda candidate, item: 1 / candidate)
