"""What a solution is taken to conclude, with no model to ask."""

import pytest

from evolution.prover.claims import answer_of, stance
from evolution.prover.verification import verify

PRODUCT, LINEAR, QUADRATIC = "What is 17 * 23?", "Solve 2x + 3 = 7.", "Solve x^2 - 5x + 6 = 0."


@pytest.mark.parametrize(
    ("problem", "steps"),
    [
        (PRODUCT, ["The product is 391."]),
        (PRODUCT, ["Therefore, 17 multiplied by 23 is equal to **391**."]),
        (PRODUCT, ["The final answer is $\\boxed{391}$. I hope that it is correct."]),
        (PRODUCT, ["So we get:\n\\[\n\\boxed{391}\n\\]"]),
        (PRODUCT, ["17 * 23 = <<17*23=391>>391\n#### 391"]),
        (PRODUCT, ["17 * 23 = 391, as required."]),
        (PRODUCT, ["It is three hundred and ninety-one."]),
        (PRODUCT, ["17 * 23 = 391.", "Check: 391 / 17 = 23."]),
        (PRODUCT, ["17 * 23 = 391. To check, 391 / 23 = 17."]),
        ("What is 5 - 8?", ["The answer is minus 3."]),
        ("What is 7 / 2?", ["7 / 2 = 3½"]),
        (LINEAR, ["2x = 4", "x = 2", "Check: 2*2 + 3 = 7."]),
        (LINEAR, ["x = (7 - 3)/2 = 2"]),
        (LINEAR, ["So $x = 2$ is the solution."]),
        (QUADRATIC, ["So x = 2 and x = 3."]),
        (QUADRATIC, ["The solutions are 2 and 3."]),
        (QUADRATIC, ["x_1 = 2, x_2 = 3"]),
        ("Solve x^3 - x = 0.", ["The roots are -1, 0 and 1."]),
        ("Solve x^2 = 9.", ["x = ±3"]),
        ("Solve x^2 - 2x - 1 = 0.", [r"So $x = 1 \pm \sqrt{2}$."]),
        ("Solve (x^3 - x^2)/x = 0.", ["x = 1"]),
        ("Differentiate x^3.", ["By the power rule the derivative is 3x^2."]),
    ],
)
def test_a_plain_right_ending_is_vouched_for(problem, steps):
    found = verify(problem, steps)
    assert (found.outcome != "flawed", found.steps[-1].status, found.steps[-1].voucher) == (True, "anchor", "exact")


@pytest.mark.parametrize(
    ("problem", "steps"),
    [
        (QUADRATIC, ["x - 2 = 0 gives x = 2.", "x - 3 = 0 gives x = 3."]),
        (QUADRATIC, ["One root is 2.", "The other is 3."]),
        (QUADRATIC, ["x = 2 or x = 3", "Their sum is 5."]),
        (LINEAR, ["2x = 4, so x = 2.", "Substituting back gives 7, as required."]),
        (LINEAR, ["x = 2", "Then the left side is 7."]),
        (PRODUCT, ["17 * 23 = 391", "Indeed, 391 / 17 = 23."]),
        (PRODUCT, ["17 * 23 = 391", "Check:", "391 / 17 = 23", "391 / 23 = 17"]),
        (PRODUCT, ["The answer is 400. No wait, it is 391."]),
        ("What is 17 / 5?", ["17 / 5 = 3 remainder 2"]),
        ("What is 17 / 5?", ["It is 3 with a remainder of 2."]),
        ("What is 1/3?", ["It is about 0.33.", "The number of places is 2."]),
        ("Differentiate x^3.", ["The derivative is 3x^2, by the power rule with n = 3."]),
        ("Solve x^2/x = 0.", ["x = 0 is not allowed, so there is no solution."]),
    ],
)
def test_a_guess_at_the_answer_condemns_nothing(problem, steps):
    assert verify(problem, steps).outcome == "unverified"


@pytest.mark.parametrize(
    ("problem", "steps"),
    [
        (PRODUCT, ["The product is 400."]),
        (PRODUCT, ["17 * 23 = 391", "The answer is 400."]),
        (PRODUCT, ["The answer is negative 391."]),
        (PRODUCT, ["17 * 20 = 340", "340 + 3 = 343", "Check: 343 - 3 = 340."]),
        (LINEAR, ["The solution is 5."]),
        (QUADRATIC, ["The solutions are 1 and 6."]),
        (QUADRATIC, ["The answer is 2."]),
        ("Solve x^2/x = 0.", ["The answer is 0."]),
    ],
)
def test_a_plain_wrong_ending_is_flawed(problem, steps):
    assert verify(problem, steps).outcome == "flawed"


@pytest.mark.parametrize(
    ("problem", "steps"),
    [
        *(
            (PRODUCT, [ending])
            for ending in (
                "The answer is half of 391.",
                "The answer is 391 squared.",
                "The answer is 391 plus 9.",
                "The answer is anything but 391.",
                "The answer is 391. No wait, it is 400.",
                "The answer is 391. On reflection it is four hundred.",
                "The answer is 391. That is wrong.",
                "It cannot be 391.",
                "I don't think that it is 391.",
                "It is close to 391.",
                "It might be 391.",
                "So the product is 391?",
                "391 is too large.",
                "17 * 23 is less than 391.",
                "17 * 23 = 391. The product is 400.",
                "17 * 23 = 391. Check: the product is 400.",
                "17 * 23 = 391. Check: 391 / 17 = 23, which is wrong.",
            )
        ),
        (PRODUCT, ["17 * 23 = 391", "I do not know."]),
        (PRODUCT, ["17 * 23 = 391", "Bananas."]),
        (LINEAR, ["x > 2"]),
        (LINEAR, ["x ≠ 2"]),
        (LINEAR, ["y = 2"]),
        (LINEAR, ["The answer is y = 2."]),
        (LINEAR, ["x + y = 2"]),
        (LINEAR, ["Suppose x = 2."]),
        (LINEAR, ["x = 2", "Check: x = 5."]),
        ("Solve x^2/x = 0.", ["x = 0"]),
        ("Solve x^2 = 4.", ["x = 2"]),
    ],
)
def test_mentioning_the_right_number_is_not_answering(problem, steps):
    assert verify(problem, steps).steps[-1].status != "anchor"


def test_a_closing_check_is_not_the_answer():
    assert answer_of(LINEAR, ["x = 2", "Check: 2*2 + 3 = 7."]) == "2"


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["So the statement is **false**."], "disproof"),
        (["Thus n = 40 is a counterexample."], "disproof"),
        (["Since 9 is not prime, the claim is false."], "disproof"),
        (["If n = 40 the value is 41 * 41, so the claim is false."], "disproof"),
        (["The claim is false.", "Take n = 40: the value is 41 * 41."], "disproof"),
        (["Suppose that the claim is false."], "proof"),
        (["For contradiction, say the claim is false."], "proof"),
        (["The assumption is false, so there is no counterexample."], "proof"),
        (["Assume the claim fails.", "Then some least n is a counterexample.", "That is absurd."], "proof"),
        (["So no integer is a counterexample and the claim holds."], "proof"),
        (["No integer is a counterexample."], "unclear"),
        (["So it cannot be that the claim is false."], "unclear"),
        (["We check whether n = 1 is a counterexample; it is not."], "unclear"),
        (["The claim fails to have any counterexample."], "unclear"),
        (["If n = 40, the claim fails."], "unclear"),
        (["Suppose not.", "Then some least n is a counterexample.", "But n - 1 is a smaller one."], "unclear"),
        (["The claim is false for n = 0.", "For positive n the claim holds."], "unclear"),
    ],
)
def test_a_disproof_is_told_from_a_proof(steps, expected):
    assert stance(steps) == expected


def test_a_proof_that_speaks_of_counterexamples_refutes_nothing(rig):
    found = rig(bridge="No integer is a counterexample.").solve("Prove that the square of an odd integer is odd.")
    assert found.outcome == "unverified"
