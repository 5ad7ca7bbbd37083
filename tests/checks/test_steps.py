"""What is said of one step, and what a solution carries from step to step."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evolution.checks import Checker, blank_result, final_answer, numbers_in


def statuses(problem, *steps):
    return [check.status for check in Checker().steps(problem, steps)]


@pytest.mark.parametrize(
    "step",
    [
        "3 * (4 + 1) = 3 * 5 = 15",
        "So 1,200 / 4 = 300.",
        "Let's calculate 2 - -3 = 5",
        r"\[ \frac{3}{4} \div \frac12 = 1\frac{1}{2} \]",
        "2 ** 10 = 1024 > 1000",
        "20% of 50 = 10",
        "6 / 2 / 3 = 1",
        r"7! \times 2!=10 080",
        "2 * 3 +\n4 * 1 = 10",
        r"2\sin(\pi) = \sin(2\pi)",
        r"$\binom{5}{2} = \frac{5!}{2! \cdot 3!} = 10$",
        "(x + 1)^2 = x^2 + 2x + 1",
        r"\sqrt{12} = 2\sqrt{3}",
        r"\sin^2 x + \cos^2 x = 1",
        "d/dx (x^3 + 2x) = 3x^2 + 2",
        r"\int 2x \, dx = x^2 + C",
        r"\int_0^1 x^2 dx = \frac{1}{3}",
    ],
)
def test_pure_mathematics_is_proved(step):
    assert statuses("", step) == ["proved"]


def test_denying_another_number_does_not_excuse_a_calculation():
    assert statuses("", "That is 37 * 48 = 1796 nuts, not 1507.") == ["refuted"]
    assert statuses("", "Here 37 * 48 = 1796 does not hold.") == ["undecided"]


@pytest.mark.parametrize(
    "step",
    [
        "Tom has 3 + 4 = 7 apples.",
        "So the answer is 3 + 4 = 7.",
        "3 + 4 = 7, so 12.",
        "3 + 4 = 7 and x = 5",
        "She pays 2 x $6.50 = $<<2*6.5=13>>13 in all.",
        "10 / 3 = 3.33",
        "1/3 * 30 = 0.33 * 30",
        r"\pi \approx 3.14",
        "60 miles/hour * 2 hours = 120 miles",
        "2 kg * 3 m/s^2 = 6 N",
        "3 km + 200 m = 3.2 km",
        "**Total:** 4 × 5 = **20**",
    ],
)
def test_prose_rounding_and_units_are_at_most_consistent(step):
    assert statuses("", step) == ["consistent"]


@pytest.mark.parametrize(
    ("step", "category"),
    [
        ("He buys 12 x 4 = 46 eggs.", "algebra"),
        ("He buys <<12*4=46>>46 eggs.", "algebra"),
        ("That makes a total of $1,500 + $250 = $1,850.", "algebra"),
        ("If he has ten, then he keeps 10 - 3 = 8 of them.", "algebra"),
        ("5 pens + 3 pens = 9 pens", "algebra"),
        ("3 boxes * 4 pens = 13 pens", "algebra"),
        ("60 miles per hour * 2 hours = 130 miles", "algebra"),
        ("15% of 200 = 35", "algebra"),
        ("10 / 3 = 3.5", "algebra"),
        ("We get\n\\[ 7 \\cdot 8 \\]\n\\[ = 54 \\]", "algebra"),
        ("- 2 + 2 = 5", "algebra"),
        ("2^5 < 5^2", "algebra"),
        (r"\sqrt{50} = 5\sqrt{3}", "algebra"),
        (r"\cos 60^\circ = \frac{\sqrt{3}}{2}", "algebra"),
        ("(4 + 3 + 1) = (8 + 1) = 9", "algebra"),
        (r"\frac{d}{dx} \sin(2x) = \cos(2x)", "algebra"),
        (r"\int x^2 dx = 2x + C", "algebra"),
        ("Expanding, (x + 3)^2 = x^2 + 9.", "counterexample"),
        ("F = 2 kg * 3 m/s^2 = 6 J", "units"),
        ("3 m + 2 s = 5 m", "units"),
        ("2 km = 200 m", "units"),
    ],
)
def test_a_false_relation_is_refuted(step, category):
    (check,) = Checker().steps("", [step])
    assert (check.status, check.category) == ("refuted", category)


@pytest.mark.parametrize(
    "step",
    [
        "17 / 5 = 3 remainder 2",
        "17 ÷ 5 = 3 R 2",
        "They need 17 / 5 = 4 buses.",
        "15 / 60 * 100 = 25%",
        "With tax it is 50 + 10% = 55.",
        "3 + 4 = 7 * 2 = 14",
        "2 * 30 = 1 hour",
        "3 * 45 = 2 hours and 15 minutes",
        "4 quarters + 3 dimes = 130 cents",
        "2 adults + 3 children = $50",
        "1 dozen = 12",
        "The cost of 3 pens = 3 * 2",
        "Half of 10 + 4 = 7",
        "Twice 3 + 4 = 10",
        "5 times 3 + 4 = 19",
        "2x + 3 = 7",
        "2 m + 3 = 7",
        "x^2 - 1 = 3x + 3",
        "1 + 2 + ... + 9 + 10 = 55",
        r"\sum_{k=1}^{3} 2 + 1 = 7",
        r"3 \cdot 5 = 1 \pmod{7}",
        "In base 5, 3 + 4 = 12.",
        "Then 2 + 2 = 5, a contradiction.",
        "Suppose 1 + 1 = 3.",
        "0 = 1",
        "9:30 + 2 = 11:30",
        "6 ÷ 1/2 = 12",
        "1/2(4) = 2",
        "1.5 * 2 = 3 million",
        r"\log 100 = 2",
        "2 kg * 9.8 = 19.6 N",
        "d/dx (x^2) = 0",
        "d/dx (y^2) = 2y",
        "3 kg + 1/2 kg = 3500 g",
        "600 / 3 * 10^8 = 2 * 10^-6",
        "4^1/2 + 1 = 3",
        "sin(30) = 0.5",
        r"\frac{\pi}{2} = 90^\circ",
        "1/3 of the total = 66/3",
        "x - 1 = 3, x - 1 = -3",
        "x - 1 = 0, x + 2 = 0",
        "9^9^9^9 = 1E99999999",
    ],
)
def test_what_may_be_true_is_neither_refuted_nor_proved(step):
    assert statuses("", step)[0] in ("consistent", "undecided")


@pytest.mark.parametrize(
    ("loose", "wrong"),
    [
        ("10 + 5 = 3 pm", "10 + 5 = 4 pm"),
        ("350° + 20° = 10°", "350° + 20° = 20°"),
        ("Pages 10-20 = 11 pages", "So 10-20 = 11"),
        ("Day 3 - 5 + 2 = 7 miles", "Then 3 - 5 + 2 = 7 miles"),
    ],
)
def test_clocks_angles_ranges_and_headings_are_not_plain_sums(loose, wrong):
    assert statuses("", loose) + statuses("", wrong) == ["undecided", "refuted"]


def test_feedback_gives_the_right_value():
    assert Checker().steps("", ["He buys 12 * 4 = 46 eggs."])[0].detail == "12 * 4 is 48, not 46"


PARTS = "We have P * Q, where P = (2 + 3) and Q = (7 - 1)."


@pytest.mark.parametrize(
    ("problem", "steps", "expected"),
    [
        (
            "What is (2 + 3) * (7 - 1)?",
            [PARTS, "P = 5", "Q = 6", "P * Q = 30. So the answer is 30."],
            "proved proved proved proved",
        ),
        ("What is (2 + 3) * (7 - 1)?", [PARTS, "P = 6"], "proved refuted"),
        ("What is (2 + 3) * (7 - 1)?", [PARTS, "P * Q = 5 * 7 = 35"], "proved refuted"),
        ("What is (2 + 3) - (7 - 1)?", [PARTS], "refuted"),
        ("What is 2 + 3 * 4?", ["The answer is 20."], "refuted"),
        ("What is 2 + 3 * 4?", ["3 * 4 = 12", "The answer is 12."], "proved undecided"),
        ("A cart has m = 2 kg and a = 3 m/s^2.", ["F = m * a = 2 * 4 = 8"], "refuted"),
        ("A cart has m = 500 g and a = 4 m/s^2.", ["F = m * a = 0.5 * 4 = 2"], "consistent"),
        ("", ["x = 5", "x + 1 = 6"], "undecided consistent"),
        ("", ["x = 2 or x = 3", "x + 1 = 2 + 1"], "undecided undecided"),
        ("Let f(x) = x^2 + 1. Find f(3).", ["f(3) = 10", "f(3) = 7", "f'(x) = 3x"], "proved refuted refuted"),
        ("Solve 2x + 3 = 11.", ["2x = 8", "x = 4", "2x = 14"], "proved proved refuted"),
        ("Solve x^2 - 5x + 6 = 0.", ["x - 2 = 0", "x = 4"], "consistent refuted"),
        ("", ["Then 3n + 6 = 21.", "3n = 27"], "undecided refuted"),
        ("", ["Then 3n = 10.", "n = 3.33"], "undecided undecided"),
        ("", ["Then 3n = 9, so n = 3.", "For the other jar 2n = 10."], "consistent undecided"),
        ("Simplify (x + 2)(x - 2).", ["(x + 2)(x - 2) = x^2 + 4"], "refuted"),
        ("Let a * b = a + 2b.", ["2 * 3 = 2 + 6"], "undecided"),
        ("", ["a = 2", "-a = -3 - 5"], "undecided undecided"),
        ("", ["One factor gives x^2 - 4 = 0.", "The other gives x = 0."], "undecided undecided"),
        ("On a map, 1 cm represents 5 km.", ["3 cm = 15 km"], "undecided"),
    ],
)
def test_names_and_equations_are_carried_between_steps(problem, steps, expected):
    assert statuses(problem, *steps) == expected.split()


def test_a_verdict_does_not_depend_on_later_steps():
    steps = ["Let k = 2 + 3.", "k * 2 = 12", "That was wrong: in base 8, k = 6."]
    verdicts = statuses("", *steps)
    assert verdicts[1] == "refuted"
    assert [statuses("", *steps[: i + 1])[i] for i in range(len(steps))] == verdicts


@given(st.integers(-999, 999), st.sampled_from("+-*"), st.integers(-999, 999), st.integers(-3, 3))
@settings(deadline=None)
def test_integer_arithmetic_is_always_decided(a, sign, b, error):
    result = {"+": a + b, "-": a - b, "*": a * b}[sign] + error
    assert statuses("", f"{a} {sign} {b} = {result}") == ["refuted" if error else "proved"]


PIECES = r"1 0 2.5 1e9 1/2 x f e pi m kg cats of % ! ^ - + * / = ≈ < ( ) { } [ ] | , . $ << >>"
PIECES += r" \frac \sqrt \boxed{ \int dx \text{ m} ± ' _ or ####"


@given(st.lists(st.sampled_from([*PIECES.split(), " ", " ", "\n", "answer is ", "°", "٣"]), max_size=16).map("".join))
@settings(deadline=None, max_examples=300, derandomize=True)
def test_any_text_gets_a_verdict(text):
    checker = Checker(lambda key, compute: "null")
    checks = [*checker.steps(text, [text, text]), checker.answer(text, text), checker.claim(f"Prove that {text}")]
    assert all(check.detail for check in checks)
    assert checker.same_answer("123456", final_answer(text) or "") is False
    assert all(number >= 0 for number in numbers_in(text))
    assert "___" in (blank_result(text) or "___")


@pytest.mark.parametrize(
    "text", ["(" * 3000 + "1 = 2", "1+" * 3000 + "1 = 2", "-" * 3000 + "1 = 2", "9" * 9000 + "+1=2"]
)
def test_huge_input_is_left_undecided(text):
    assert statuses("", text) == ["undecided"]
