"""Finding an answer in a reply, and comparing it with the expected one."""

from fractions import Fraction

import pytest

from evolution.checks import Checker, blank_result, final_answer, numbers_in, same_answer

SAME = [
    ("pi/4", r"\dfrac{\pi}{4}"),
    ("-1+exp(9)", "e^{9}-1"),
    (r"1\text{ km}", r"1000\text{ m}"),
    ("2^{10}", "1024"),
    (r"2\sqrt{3}", r"\sqrt{12}"),
    ("1,250", "1250"),
    ("18", "$18.00"),
    ("3/4", "0.75"),
    ("7", r"\boxed{7}"),
    ("7", "7 apples"),
    ("7", "seven"),
    ("12", "12 meters"),
    ("12", "12 m/s"),
    ("-5", "x = − 5"),
    ("25", r"25\%"),
    ("0.25", "25%"),
    ("5000000", "5 million"),
    ("145", r"145^\circ"),
    (r"\frac{\pi}{2} \text{ rad}", "90 degrees"),
    ("1.6e-19 C", r"1.6 \times 10^{-19}\,\mathrm{C}"),
    ("36 km/h", "10m/s"),
    ("2 N", r"2 \mathrm{~kg} \cdot \mathrm{m} / \mathrm{s}^{2}"),
    ("25 °C", "298.15 K"),
    ("1.8", r"1\frac{4}{5}"),
    ("1/3", "0.333333"),
    ("0.5", "1/2 or 0.5"),
    (r"\frac{GM}{r}", "M*G/r"),
    (r"\frac{1}{2} m v^2", "0.5mv^2"),
    ("(a+5)(b+2)", "ab + 2a + 5b + 10"),
    ("2i", "(1+i)^2"),
    ("2*x-y+7=0", "y = 2x + 7"),
    ("x > 2", "4 < 2x"),
    (r"\{1,2\}", r"\{2, 1\}"),
    ("-2,1", "x = 1 or x = -2"),
    (r"1 \pm \sqrt{2}", "1 - sqrt(2), 1 + sqrt(2)"),
    (r"\left( 3, \frac{\pi}{2} \right)", "(3, pi/2)"),
    (r"(0,9) \cup (9,\infty)", r"x \in (9, ∞) \cup (0, 9)"),
    (r"\begin{pmatrix} 1/5 \\ -2 \end{pmatrix}", "(0.2, -2)"),
    (r"\text{Evelyn}", "evelyn"),
    (r"\text{(B)}", "B"),
    ("1/2", "½"),
    ("2.75", "2¾"),
    ("21", "twenty-one"),
    ("2305", "two thousand three hundred and five"),
    ("-3", "negative three"),
    ("2 hours", "120 minutes"),
    ("5 cups", "5 cups of flour"),
    ("$5", "5 dollars"),
    ("$5$", "5 cents"),
]
DIFFERENT = [
    (r"\frac{1}{2^{99}}", r"\frac{1}{2^{98}}"),
    (r"1.6\times10^{-19}", r"3.2\times10^{-19}"),
    ("0.0000001", "0.0000002"),
    (r"1-\frac{1}{\mathrm{e}}", r"1+\frac{1}{\mathrm{e}}"),
    ("2*x-y+7=0", "2x+5y+9=0"),
    (r"5\text{ m}", r"5\text{ kg}"),
    (r"5\text{ m}", r"5\text{ cm}"),
    ("5 mW", "5 MW"),
    (r"\frac{GM}{r}", r"\frac{gm}{R}"),
    ("GM", "gm"),
    ("R-r", "0"),
    ("no", "on"),
    ("5", r"5\text{ million}"),
    ("5", "5 squared"),
    (r"\{1,2\}", "(2,1)"),
    ("(1,2)", "(2,1)"),
    ("(1,2)", "(1,2]"),
    ("2^{10}", "2"),
    ("2", "2m"),
    ("2", "2 x"),
    ("4", "1+1=4"),
    ("12", "12 or 13"),
    ("12", "12 or more"),
    ("12", "not 12"),
    ("1, 2", "1"),
    ("1/3", "0.33"),
    ("0", "e^{-50}"),
    ("x", "|x|"),
    ("x > 2", "x < 2"),
    ("x = 2", "y = 2"),
    ("52_8", "52_9"),
    ("", ""),
    ("5 hours", "5 minutes"),
    ("5 miles", "5 miles per hour"),
    ("5 cats", "5 dogs"),
    ("$5", "5 cents"),
    ("$5", "€5"),
    ("3", "minus 3"),
]


@pytest.mark.parametrize(("first", "second"), SAME)
def test_the_same_answer_written_differently(first, second):
    assert same_answer(first, second)
    assert same_answer(second, first)


@pytest.mark.parametrize(("expected", "given"), DIFFERENT)
def test_different_answers(expected, given):
    assert not same_answer(expected, given)


def test_a_tolerance_admits_a_rounded_reference():
    same = Checker().same_answer
    assert [same("4.8 km", given, tolerance=0.01) for given in ("4.83 km", "4830 m", "4.9 km")] == [True, True, False]


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        (r"So 3 + 4 = 7, giving $\boxed{\frac{7}{2}}$ each.", r"\frac{7}{2}"),
        ("2 * 6 = <<2*6=12>>12\n#### 1,200", "1,200"),
        ("The answer is 7 apples in 2 boxes.", "7"),
        ("**Answer:** -3", "-3"),
        ("The answer is:\n\n$18.50.", "18.50"),
        ("The answer is 3 + 4 = 7.", "7"),
        ("The answer is 9, since 3 + 4 = 7 and two more came.", "9"),
        ("The answer is (1, 2).", "(1, 2)"),
        ("The final answer is yes.", "yes"),
        ("The answer is found by adding them up. 3 + 4 = 7", "7"),
        ("He has 10 - 3 = 7 apples after 2 days.", "7"),
        ("10 - 3 = 7. So he has 7 apples after 2 days.", "7"),
        ("10 - 3 = 7. Two more arrive, so he has 9 apples.", "9"),
        ("v = 24 / 2 = 12 m/s to the east", "12 m/s"),
        (r"a = 9.8 \text{ m/s}^2", r"9.8 \text{ m/s}^2"),
        ("Total cost = $45", "45"),
        ("After 3 days she has 25 shells left.", "25"),
        ("It takes 3/4 hour.", "3/4 hour"),
        ("That leaves 9 - 2 = 7 ice-cream cones.", "7"),
        ("The answer is ab + 2a.", "ab + 2a"),
        ("She has five left.", "5"),
        ("The answer is (3 + 4) * 2.", None),
        ("I do not know.", None),
        ("She has forty-two left.", "42"),
        ("He needs 5 more.", "5"),
        ("He needs at least 5 buses.", "5"),
        ("s = 20\nSubstituting this back into b = 5s - 4, we get b = 96", "96"),
        ("The remainder is 2.", "2"),
        ("The number who do not play is 12.", "12"),
        ("A = 5, B = 8", "8"),
        ("x = 2 and x = 3", "2 or 3"),
        ("6 * 2 = 12.\nCheck: 12 / 2 = 6.", "12"),
        ("Check: 12 / 2 = 6.", "6"),
        ("6 * 2 = 12. Check that 3 are left over, so 12 - 3 = 9.", "9"),
        ("The answer is 7. No wait, it is 9.", "9"),
    ],
)
def test_final_answer(reply, answer):
    assert final_answer(reply) == answer


@pytest.mark.parametrize(
    "reply",
    [
        "12 or 13",
        "It is either 12 apples or 13 apples.",
        "The answer is 12, or maybe 13.",
        "The answer is 12, 13",
        "The answer is 12. Or perhaps 13.",
        "6 * 2 = 12 (or 13)",
        "x = 12 or x = 13",
        "Between 12 and 13.",
        "About 12 to 13.",
        r"\boxed{12} or \boxed{13}",
        "The answer is not 12.",
        "It cannot be 12.",
        "It is less than 13.",
        "x > 12",
        "x = ±12",
        "The answer is half of 12.",
        "The answer is 12 squared.",
        "The answer is negative 12.",
        "That makes 12 and a half.",
    ],
)
def test_a_hedged_or_qualified_number_is_never_right(reply):
    assert not any(same_answer(expected, final_answer(reply) or "") for expected in ("12", "13"))


def test_numbers_in():
    assert numbers_in(r"$1,200 - 2.5 is \frac{3}{4} at 9:15, <<6*7=42>>") == set(
        map(Fraction, ["1200", "2.5", "3", "4", "9", "15", "6", "7", "42"])
    )


@pytest.mark.parametrize(
    ("step", "goal"),
    [
        ("Mia sold 48/2 = 24 cards in June.", "Mia sold ___ cards in June."),
        ("3 * (4 + 1) = 3 * 5 = 15", "3 * (4 + 1) = ___"),
        ("She pays $2 x 6 = $<<2*6=12>>12, so $12 is gone.", "She pays $___, so $___ is gone."),
        ("She has <<2*6=12>>12 hats.", "She has ___ hats."),
        ("Then A = 2 + 3 = 5 and B = 4 * 2 = 8.", "Then A = ___ and B = ___."),
        (r"That is $\frac{6}{2} = \boxed{3}$ each.", "That is $___$ each."),
        ("She has 12 hats.", None),
    ],
)
def test_blank_result(step, goal):
    assert blank_result(step) == goal
