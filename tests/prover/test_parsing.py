import math
from types import SimpleNamespace

import dspy
import pytest

from evolution.models.adapter import Miss
from evolution.prover.bridge import MOST_ATOMS, cut
from evolution.prover.explorer import ranked
from evolution.prover.verifier import Judgement, judgement


@pytest.mark.parametrize(
    ("draft", "atoms"),
    [
        ("1. One.\n2) Two\ngoes on.\n\n**Step 3:** Three.", ["One.", "Two\ngoes on.", "Three."]),
        ("Assume x > 0.\n1. One.\n2. Two.", ["Assume x > 0.", "One.", "Two."]),
        ("Assuming x > 0:\n1. One.\n2. Two.", ["Assuming x > 0:\nOne.", "Two."]),
        ("**Solution:**\nOne.\n---\nTwo.\nQED", ["One.", "Two."]),
        ("Mr. Li has 2.5 kg. He eats 1 kg.", ["Mr. Li has 2.5 kg.", "He eats 1 kg."]),
        ("1.5 * 2 = 3\n3.5 + 3 = 6.5", ["1.5 * 2 = 3", "3.5 + 3 = 6.5"]),
        ("We have\n\\[\n\\frac{1}{2}\n\\]\nDone.", ["We have\n\\[ \\frac{1}{2} \\]", "Done."]),
        ("2 + 3 + 4\n= 9\n#### 9", ["2 + 3 + 4\n= 9", "#### 9"]),
        ("42.", ["42."]),
        ("...", []),
    ],
)
def test_a_draft_is_cut_into_atoms(draft, atoms):
    assert cut(draft) == atoms


def test_a_very_long_draft_is_grouped_and_loses_nothing():
    draft = "\n".join(f"Line {number}." for number in range(500))
    assert len(cut(draft)) <= MOST_ATOMS and "\n".join(cut(draft)) == draft


@pytest.mark.parametrize(
    ("reply", "techniques"),
    [
        ("Ideas.\n1. Parity (0.4)\n2. **Induction**: 0.9\n3. parity (1)", [("Induction", 0.9), ("Parity", 0.4)]),
        ("Work modulo 4\nAM-GM - 80%\nGuess: 7", [("AM-GM", 0.8), ("Work modulo 4", 0.5), ("Guess", 0.5)]),
        ("- Factor (coherence: 0.7), since it splits", [("Factor", 0.7)]),
        ("None.", []),
    ],
)
def test_techniques_are_ranked(reply, techniques):
    assert ranked(reply) == techniques


@pytest.mark.parametrize(
    ("reply", "right", "category", "reason"),
    [
        ("**Yes**", True, "other", ""),
        ("Correct.", True, "other", ""),
        ("No: Missing case: zero is left out.", False, "missing case", "zero is left out."),
        ("No, logic error: it is circular", False, "logic", "it is circular"),
        ("Not correct. Units were fine.", False, "other", "Units were fine."),
    ],
)
def test_a_verdict_is_typed(reply, right, category, reason):
    said = judgement(dspy.Prediction(verdict=reply))
    assert (said.probability > 0.5, said.category, said.reason) == (right, category, reason)


@pytest.mark.parametrize(
    "reply", ["Yesterday", "Yes or No", "Yes, it is incorrect.", "Correct answer: 5", "No errors found.", "0.99"]
)
def test_an_unclear_verdict_is_a_miss(reply):
    with pytest.raises(Miss):
        judgement(dspy.Prediction(verdict=reply))


def token(odds):
    options = [SimpleNamespace(token=text, logprob=math.log(p)) for text, p in odds.items()]
    return SimpleNamespace(**vars(options[0]), top=options)


@pytest.mark.parametrize(
    ("tokens", "probability"),
    [
        ([{"Yes": 0.5, " yes": 0.1, "No": 0.2, "The": 0.2}], 0.75),
        ([{"Yes": 0.9, "The": 0.05, "It": 0.01}], 0.9 / 0.91),
        ([{"No": 1}, {"</think>": 1}, {"**": 1}, {"Yes": 0.8, "No": 0.2}], 0.8),
    ],
)
def test_confidence_comes_from_the_odds_of_the_verdict_word(tokens, probability):
    said = judgement(dspy.Prediction(verdict="Yes", logprobs=[token(odds) for odds in tokens]))
    assert said.probability == pytest.approx(probability)


@pytest.mark.parametrize("threshold", [0, 0.3, 0.9, 0.9999, 1])
def test_the_threshold_itself_falls_on_the_default_bar(threshold):
    assert (
        Judgement(probability=threshold, from_logprobs=True, category="other", reason="").confidence(threshold) == 0.9
    )
