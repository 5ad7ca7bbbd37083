import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evolution.errors import InputError
from evolution.gate.intervals import paired_interval, wilson


@pytest.mark.parametrize(
    ("successes", "total", "expected"),
    [(17, 20, (0.640, 0.948)), (0, 10, (0, 0.278)), (10, 10, (0.722, 1)), (2.5, 5, (0.170, 0.830)), (0, 0, (0, 1))],
)
def test_wilson_gives_the_textbook_interval(successes, total, expected):
    assert wilson(successes, total) == pytest.approx(expected, abs=0.0005)


@pytest.mark.parametrize("successes", [-1, 6, math.nan])
def test_wilson_refuses_an_impossible_count(successes):
    with pytest.raises(InputError, match="in 5 items"):
        wilson(successes, 5)


def test_pairs_that_all_agree_show_a_five_point_margin_only_when_there_are_enough():
    assert paired_interval([1] * 72, [1] * 72)[1] > 0.05 > paired_interval([1] * 73, [1] * 73)[1] > 0


@pytest.mark.parametrize("size", [1, 5, 12, 40])
def test_coverage_is_sound_at_small_sizes(size):
    """Exact: sums the probability of every count of wins and losses."""
    counts = [(wins, losses) for wins in range(size + 1) for losses in range(size + 1 - wins)]
    low, high = np.transpose([paired_interval(np.arange(size) < lost, np.arange(size)[::-1] < w) for w, lost in counts])
    ways = np.array([math.comb(size, wins) * math.comb(size - wins, losses) for wins, losses in counts], float)
    wins, losses = np.transpose(counts)
    for win in (0, 0.01, 0.05, 0.1, 0.2, 0.35, 0.5):
        for loss in (0, 0.01, 0.05, 0.1, 0.2, 0.35):
            chances = ways * win**wins * loss**losses * (1 - win - loss) ** (size - wins - losses)
            assert chances[(low <= win - loss) & (win - loss <= high)].sum() >= 0.93


def test_a_large_sample_gives_the_normal_interval():
    baseline, candidate = np.random.default_rng(0).random((2, 20_000))
    gains = candidate - baseline
    margin = 1.96 * gains.std() / math.sqrt(len(gains))
    assert paired_interval(baseline, candidate) == pytest.approx(gains.mean() + np.array([-margin, margin]), abs=2e-4)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1)), min_size=1))
def test_the_interval_surrounds_the_difference_and_mirrors_when_sides_swap(pairs):
    baseline, candidate = np.transpose(pairs)
    low, high = paired_interval(baseline, candidate)
    assert -1 <= low <= np.mean(candidate - baseline) <= high <= 1
    assert low < high
    assert paired_interval(candidate, baseline) == pytest.approx((-high, -low))


def test_bad_scores_are_refused_by_position():
    with pytest.raises(InputError, match="baseline score at position 1 is nan"):
        paired_interval([0, math.nan], [0, 1])
