import pytest

from evolution.data import builtin, planted_faults, read_solutions
from evolution.errors import InputError

PROBLEM = "What is 2 + 3 + 4?"
STEPS = ("2 + 3 = 5.", "5 + 4 = 9.")


@pytest.mark.parametrize(
    ("label", "labelled", "first_error"),
    [
        ({}, False, None),
        ({"label": -1}, True, None),
        ({"label": 0}, True, 0),
        ({"mistake_index": None}, True, None),
        ({"mistake_index": 1.0}, True, 1),
        ({"first_error": None, "labelled": False}, False, None),
    ],
)
def test_labels(save, label, labelled, first_error):
    [solution] = read_solutions(save("s.jsonl", [{"problem": PROBLEM, "steps": STEPS} | label]))
    assert (solution.steps, solution.labelled, solution.first_error) == (STEPS, labelled, first_error)


def test_solutions_survive_being_saved(save):
    solutions = planted_faults(builtin("physics")[:10])
    assert read_solutions(save("s.jsonl", [solution.model_dump() for solution in solutions])) == solutions


@pytest.mark.parametrize(
    "cell", ['[""2 + 3 = 5."", ""5 + 4 = 9.""]', str(list(STEPS)), "2 + 3 = <<2+3=5>>5.\n5 + 4 = 9."]
)
def test_steps_in_one_cell(save, cell):
    [solution] = read_solutions(save("s.csv", f'problem,steps\n{PROBLEM},"{cell}"\n'))
    assert solution.steps == STEPS


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"steps": STEPS, "label": 2}, "Count from 0 to 1"),
        ({"steps": STEPS, "label": True}, "Count from 0 to 1"),
        ({"steps": []}, "no steps"),
        ({"steps": ["Add.", " "]}, "step 2 of 2 is empty"),
        ({"steps": '["Add.", '}, "begin as a list"),
    ],
)
def test_bad_rows_are_refused(save, row, cause):
    with pytest.raises(InputError, match=f"line 1: .*{cause}"):
        read_solutions(save("s.jsonl", [{"problem": PROBLEM} | row]))


@pytest.mark.parametrize(
    "layout",
    [
        "# Homework\n\n## Problem\n\n{}\n\n## Solution\n\n1. {}\n2. {}\n",
        "**Problem:** {}\n\n**Solution:**\n\n**Step 1:** {}\n\n**Step 2:** {}",
        "Problem: {}\r\nSolution: {}\r\n{}\r\n",
        "{}\n1) {}\n1) {}",
        "{}\n\n### Step 1\n{}\n\n### Step 2\n{}",
        "# {}\n\n{}\n\n{}",
        "{}\n\nProof.\n- {}\n- {}",
        "{}\n{}\n{}",
    ],
)
def test_documents(save, layout):
    [solution] = read_solutions(save("s.md", layout.format(PROBLEM, *STEPS)))
    assert (solution.problem, solution.steps, solution.labelled) == (PROBLEM, STEPS, False)


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("We have\n\\[\nx = 2\n\n+ 3\n\\]\n\nSo x = 5.", ("We have\n\\[\nx = 2\n\n+ 3\n\\]", "So x = 5.")),
        ("Adding gives:\n\n$$x = 5$$\n\nDone.", ("Adding gives:\n\n$$x = 5$$", "Done.")),
        ("First add.\n1. Five.\n2. Nine.", ("First add.\nFive.", "Nine.")),
        ("Step 1: Cases\n1. Odd\n2. Even\nStep 2: Done", ("Cases\n1. Odd\n2. Even", "Done")),
        ("The sum is\n9. That is odd.\n\nDone.", ("The sum is\n9. That is odd.", "Done.")),
        ("1.5 + 1 = 2.5\n- 2 + 3 = 1", ("1.5 + 1 = 2.5", "- 2 + 3 = 1")),
    ],
)
def test_steps_are_cut_where_their_writer_meant(save, text, steps):
    [solution] = read_solutions(save("s.txt", f"Solution A is salty. How salty?\n\nSolution\n\n{text}"))
    assert (solution.problem, solution.steps) == ("Solution A is salty. How salty?", steps)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PROBLEM, "no steps"),
        ("1. Add.\n2. Stop.", "no problem"),
        ("A?\nSolution: a\nB?\nSolution: b", "more than one solution"),
    ],
)
def test_unclear_documents_are_refused(save, text, cause):
    with pytest.raises(InputError, match=rf"s\.md.*{cause}"):
        read_solutions(save("s.md", text))
