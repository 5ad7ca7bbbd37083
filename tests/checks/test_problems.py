"""Problems and claims that can be decided with no reference answer."""

import pytest

from evolution.checks import Checker


@pytest.mark.parametrize(
    ("problem", "right", "wrong"),
    [
        ("((3 - -2) * 4) =", "20", "4"),
        ("What is 48 / 4 / 2?", r"\boxed{6}", "24"),
        ("Compute 15% of 80.", "The answer is 12.", "1200"),
        (r"Evaluate $\frac{1}{2} + \frac{1}{3}$.", "5/6", "1"),
        ("Evaluate 3x + y when x = 2 and y = -1.", "5", "7"),
        (r"Simplify $\sqrt{12}$.", r"2\sqrt{3}", r"3\sqrt{2}"),
        ("Solve 2x + 3 = 11.", "x = 4", "x = 7"),
        ("Solve for t: 5t - 1 = 2t + 1", "2/3", "1"),
        ("If 3y = 12, what is the value of y?", "4", "36"),
        ("Find x if 4x = 2.", "0.5", "2"),
        ("Solve x^2 - 5x + 6 = 0 for x.", "x = 2 or x = 3", "2"),
        ("Solve x^2 = 2.", r"\pm\sqrt{2}", "1, -1"),
        ("Differentiate x^3 + sin(x) with respect to x.", "3x^2 + cos(x)", "3x^2 - cos(x)"),
        ("Find the derivative of f(x) = e^{2x}.", "f'(x) = 2e^{2x}", "0"),
        ("Integrate 1/x.", "ln|x| + C", "x"),
        ("Find the integral of x^2 from 0 to 3.", "9", "27"),
        (r"Evaluate $\int_0^{\pi} \sin x \, dx$.", "2", "0"),
        ("Expand (x + 2)^2.", "x^2 + 4x + 4", "x^2 + 4"),
        ("Factor x^2 - 9.", "(x - 3)(x + 3)", "(x - 3)^2"),
        ("Simplify (x^2 - 1)/(x - 1).", "x + 1", "x - 1"),
    ],
)
def test_a_decidable_problem_grades_its_answers(problem, right, wrong):
    assert [Checker().answer(problem, answer).status for answer in (right, wrong)] == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("problem", "answer"),
    [
        ("Ann has 3 + 4 pens and loses one. How many are left?", "6"),
        ("What is 3 + 4 in base 5?", "12"),
        ("What is 10 / 4, rounded down?", "2"),
        ("Solve x^2 = 4, where x > 0.", "2"),
        ("Solve x + y = 4 for x.", "4"),
        ("Solve sin(x) = 0.", "0"),
        ("What is 1/2x?", "3"),
        ("What is 1/3?", "0.33"),
        ("What is 3 + 4?", "3 + 4"),
        ("What is 3 + 4?", "7 or 8"),
        ("What is 3 + 4?", "I cannot tell"),
        ("What is 9^9^9^9?", "1"),
        ("Expand (x + 2)^2.", "(x + 2)(x + 2)"),
        ("Factor x^3 - x.", "x(x^2 - 1)"),
        ("Simplify 2x + 3x.", "3x + 2x"),
    ],
)
def test_unknown_conditions_and_unfinished_answers_are_undecided(problem, answer):
    assert Checker().answer(problem, answer).status == "undecided"


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("Prove that 2^10 > 1000.", "proved"),
        ("Show that 17 * 3 = 52.", "refuted"),
        (r"Show that $\sqrt{2} + \sqrt{3} > \pi$.", "proved"),
        ("Prove that (a + b)^2 = a^2 + 2ab + b^2.", "proved"),
        ("Prove that for all real numbers a and b, a^2 + b^2 >= 2ab.", "proved"),
        ("Prove that for all real x, sqrt(x^2) = x.", "refuted"),
        ("Prove that sqrt(x^2) = x for all positive real x.", "proved"),
        ("Prove that sqrt(x^2) = x.", "undecided"),
        ("Prove that for every positive integer n, 2^n > n^2.", "refuted"),
        ("Prove that for all real x, x/x = 1.", "undecided"),
        ("Prove that if x = 2 then x^2 = 4.", "undecided"),
        ("Prove that x^2 = 4 has a solution.", "undecided"),
        ("Show that F = m*a.", "undecided"),
        ("Show that v = u + a t.", "undecided"),
        ("Prove that sin(x)^2 + cos(x)^2 = 1.", "proved"),
        ("Prove that n^2 >= n for all n.", "undecided"),
        ("Prove that 2^n >= n + 1 for all positive n.", "undecided"),
        ("Prove that n^2 >= n for all reals n.", "refuted"),
        ("Prove that n^2 > n for all n.", "refuted"),
        ("Prove that sqrt(x)^2 = x for all real x.", "undecided"),
        ("Prove that sqrt(x)^2 = x for all positive x.", "proved"),
        ("Prove that tan(x) cos(x) = sin(x) for all real x.", "undecided"),
        ("Prove that (x^2 - 49)/(x - 7) = x + 7 for all real x.", "undecided"),
        ("Prove that exp(ln(x)) = x for all real x.", "undecided"),
        ("Prove that 1/(x^2 + 1) > 0 for all real x.", "proved"),
        ("Prove that 7 is prime.", "undecided"),
        ("Show that 1 km = 1000 m.", "undecided"),
    ],
)
def test_claims(claim, status):
    assert Checker().claim(claim).status == status


def test_a_false_identity_comes_with_its_counterexample():
    check = Checker().claim("Prove that (a + b)^2 = a^2 + b^2.")
    assert check.category == "counterexample"
    assert "at a = 1, b = 2 the left side is 9 and the right side is 5" in check.detail
