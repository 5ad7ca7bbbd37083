"""What is written in another notation, or given as another type."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from evolution.checks import Checker, same_answer
from evolution.errors import InputError


@pytest.mark.parametrize(
    ("step", "status"),
    [
        ("1.200 + 300 = 1.500", "undecided"),
        ("She pays 4 * 350 = 1.400 euros.", "undecided"),
        ("12.000 / 4 = 3000", "undecided"),
        ("1.200 + 300 > 900", "undecided"),
        ("5 ^ 3 = 6", "undecided"),
        ("(12^10) + 1 = 7", "undecided"),
        ("1 ^ 2 ^ 4 = 7", "undecided"),
        ("With xor, 1 + 2 ^ 3 = 0.", "undecided"),
        ("1.200 + 300 = 1.600", "refuted"),
        ("0.200 + 300 = 500", "refuted"),
        ("5 ^ 3 = 15", "refuted"),
        ("5^{3} = 6", "refuted"),
        ("5 ** 3 = 6", "refuted"),
        ("1.200 + 0.3 = 1.500", "proved"),
        ("5 ^ 3 = 125", "proved"),
    ],
)
def test_a_step_is_refuted_only_if_no_notation_makes_it_true(step, status):
    assert Checker().steps("", [step])[0].status == status


def test_answers_and_claims_get_the_same_doubt():
    checker = Checker()
    assert [checker.answer("What is 1.200 + 300?", a).status for a in ("1.500", "1.600")] == ["undecided", "refuted"]
    claims = ("1.200 + 300 = 1.500", "5 ^ 3 = 6", "5 ^ 3 = 7")
    assert [checker.claim(f"Prove that {c}.").status for c in claims] == ["undecided", "undecided", "refuted"]


@pytest.mark.parametrize(
    ("expected", "given"),
    [
        (5, "5"),
        ("1/2", 0.5),
        (3, 3.0),
        (Fraction(1, 4), Decimal("0.25")),
        (np.int64(-7), np.float64(-7)),
        (1e-7, "10^{-7}"),
    ],
)
def test_numbers_are_answers(expected, given):
    assert same_answer(expected, given)
    assert not same_answer(expected, 11)


def test_a_missing_answer_matches_nothing_and_a_list_is_refused():
    assert not any(same_answer(missing, missing) or same_answer("5", missing) for missing in (None, float("nan")))
    assert same_answer(10**5000, 10**5000)
    with pytest.raises(InputError, match="not list"):
        same_answer([1], "1")
