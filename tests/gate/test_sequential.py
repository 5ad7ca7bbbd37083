import itertools
import math
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evolution.errors import InputError
from evolution.gate.sequential import FUTILITY_RISK, MIN_GAIN, Decision, attempt_alpha, compare, decide, settle

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
scores = st.sampled_from([0.0, 1.0]) | st.floats(0, 1)
# Repeating a few pairs reaches every verdict; arbitrary lists are nearly all inconclusive.
runs = st.builds(lambda few, times: few * times, st.lists(st.tuples(scores, scores), min_size=1), st.integers(1, 30))

# The gains that an item can show, and their probabilities. Each has a mean of exactly zero.
NULLS = {
    "coin flips": ([1, -1], [0.5, 0.5]),
    "mostly ties": ([1, 0, -1], [0.1, 0.8, 0.1]),
    "small wins and rare disasters": ([0.05, -0.95], [0.95, 0.05]),
    "rare triumphs and small losses": ([0.9, -0.1], [0.1, 0.9]),
}


def right_or_wrong(gain, discordance, shape):
    chances = [(discordance + gain) / 2, (discordance - gain) / 2, 1 - discordance]
    return np.random.default_rng(0).choice([1.0, -1.0, 0.0], shape, p=chances)


def test_three_of_five_to_four_of_five_is_inconclusive():
    decision = compare([1, 1, 1, 0, 0], [1, 1, 1, 1, 0])
    assert (decision.verdict, decision.items_used, decision.alpha) == ("inconclusive", 5, 0.025)
    assert decision.difference == pytest.approx(0.2)
    assert decision.interval[0] < 0 < decision.interval[1]


@pytest.mark.parametrize(
    ("pair", "verdict", "most"),
    [
        ((0, 1), "promote", 8),
        ((1, 0), "reject", 5),
        ((1, 1), "reject", 45),
        ((0.3, 0.1 + 0.2), "reject", 45),
        ((0.6, 0.8), "promote", 30),
        ((0.70, 0.72), "promote", 300),
    ],
)
def test_no_pair_is_pulled_after_the_verdict(pair, verdict, most):
    stream = iter([pair] * 1000)
    decision = decide(stream, alpha=0.025)
    assert decision.verdict == verdict
    assert decision.items_used == 1000 - len(list(stream)) <= most


def test_items_needed_settles_a_run_that_goes_on_as_it_began():
    pairs = [(0, 1), (1, 1), (1, 0), (0, 1), (0, 0)] * 100
    first = decide(pairs[:40], alpha=0.025)
    continued = decide(pairs, alpha=0.025)
    assert (first.verdict, continued.verdict) == ("inconclusive", "promote")
    assert first.items_needed == pytest.approx(continued.items_used - 40, rel=0.2)


@seeded
@given(runs)
def test_a_decision_agrees_with_itself(pairs):
    decision = decide(pairs, alpha=0.025)
    low, high = decision.interval
    assert (decision.verdict == "promote") == (low > 0) == (decision.evidence >= 40)
    assert -1 <= low <= decision.difference <= high <= 1
    assert decision.difference == pytest.approx(np.mean([c - b for b, c in pairs[: decision.items_used]]))
    assert (decision.items_needed is not None) == (decision.verdict == "inconclusive")
    assert Decision.model_validate_json(decision.model_dump_json()) == decision


@seeded
@given(runs)
def test_compare_is_a_first_attempt(pairs):
    assert compare(*zip(*pairs, strict=True)) == decide(pairs, alpha=attempt_alpha(1))


@seeded
@given(runs, runs)
def test_further_items_change_only_an_inconclusive_run(pairs, further):
    before, after = decide(pairs, alpha=0.025), decide(pairs + further, alpha=0.025)
    assert after.items_used > len(pairs) if before.verdict == "inconclusive" else after == before


@seeded
@given(st.floats(0.01, 1), st.floats(0.01, 1))
def test_evidence_is_a_fair_game_when_there_is_no_gain(win, loss):
    """Exact, over every path. Every distribution with mean zero is a mixture of these two-point ones."""
    chance = {(0, win): loss / (win + loss), (loss, 0): win / (win + loss)}
    expected = sum(
        math.prod(chance[pair] for pair in path) * decide(path, alpha=0.3).evidence
        for path in itertools.product(chance, repeat=4)
    )
    assert expected == pytest.approx(1)


@pytest.mark.parametrize("null", NULLS)
def test_no_gain_is_promoted_at_most_alpha_of_the_time(null):
    values, chances = NULLS[null]
    gains = np.random.default_rng(0).choice(values, (4000, 400), p=chances).astype(float)
    # With a tiny min_gain, futility hardly ever ends a run, which is the worst case.
    signs, _ = settle(gains, alpha=0.05, min_gain=1e-6)
    assert np.mean(signs == 1) <= 0.05


def test_twenty_attempts_on_one_holdout_promote_at_most_five_percent_in_all():
    rng = np.random.default_rng(0)
    ease = rng.beta(2, 2, (1500, 200))
    baseline = rng.random(ease.shape) < ease
    promoted = np.zeros(len(ease), bool)
    for attempt in range(1, 21):
        candidate = rng.random(ease.shape) < ease
        promoted |= settle(candidate.astype(float) - baseline, alpha=attempt_alpha(attempt))[0] == 1
    assert 0 < promoted.mean() <= 0.05


def test_attempts_share_five_percent():
    assert sum(map(attempt_alpha, range(1, 1000))) == pytest.approx(0.05 * 0.999)
    with pytest.raises(InputError, match="from 1"):
        attempt_alpha(0)


@pytest.mark.parametrize(("gain", "discordance", "power"), [(0.2, 0.5, 0.45), (0.25, 0.4, 0.8), (0.35, 0.5, 0.95)])
def test_large_gains_are_found_in_eighty_items_and_seldom_given_up(gain, discordance, power):
    signs, _ = settle(right_or_wrong(gain, discordance, (2000, 80)), alpha=0.025)
    assert np.mean(signs == 1) >= power
    assert np.mean(signs == -1) <= 0.04


@pytest.mark.parametrize("discordance", [0.1, 0.5])
def test_the_least_gain_of_interest_is_rejected_within_the_stated_risk(discordance):
    signs, _ = settle(right_or_wrong(MIN_GAIN, discordance, (3000, 600)), alpha=0.025)
    assert np.mean(signs == -1) <= FUTILITY_RISK


def test_the_interval_holds_the_true_gain_wherever_the_test_stops():
    decisions = [compare(gains < 0, gains > 0) for gains in right_or_wrong(0.1, 0.3, (400, 200))]
    assert np.mean([low <= 0.1 <= high for low, high in (d.interval for d in decisions)]) >= 0.95


def test_a_hundred_thousand_items_are_quick_even_if_all_are_read():
    baseline = np.random.default_rng(0).uniform(0.2, 0.8, 100_000)
    candidate = baseline * 1.00001
    candidate[:5] += 0.1
    start = time.process_time()
    decision = compare(baseline, candidate)
    assert time.process_time() - start < 3
    assert (decision.verdict, decision.items_used) == ("inconclusive", 100_000)


@pytest.mark.parametrize("bad", [math.nan, math.inf, -0.1, 1.5, None, "1", [1]])
def test_a_bad_score_is_refused_by_position(bad):
    with pytest.raises(InputError, match="candidate score at position 50"):
        compare([0] * 51, [1] * 50 + [bad])
    with pytest.raises(InputError, match="baseline score at position 1"):
        decide([(0, 1), (bad, 1)], alpha=0.025)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: compare([1, 0, 1], [1, 0]), "position 2 has no pair"),
        (lambda: compare(np.array([]), np.array([])), "no scores"),
        (lambda: decide([], alpha=0.025), "no scores"),
        (lambda: decide([(0, 1)], alpha=0), "alpha is 0"),
        (lambda: decide([(0, 1)], alpha=0.025, min_gain=7), "min_gain is 7"),
    ],
)
def test_unusable_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float32])
def test_arrays_of_any_number_type_are_read_as_lists_are(dtype):
    baseline, candidate = [1, 0, 1, 1], [0, 1, 0, 1]
    assert compare(np.array(baseline, dtype), np.array(candidate, dtype)) == compare(baseline, candidate)
