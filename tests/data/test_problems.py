import pytest

from evolution.data import read_problems
from evolution.errors import InputError

SHAPES = {
    "steps above the answer": (
        {"question": "Q?", "answer": "Two bags hold 2*600=<<2*600=1200>>1200 nails.\nThat is all.\n#### 1,200"},
        {"answer": "1200", "steps": ("Two bags hold 2*600=1200 nails.", "That is all.")},
    ),
    "body ending in a condition": (
        {"ID": "x", "Body": "Ivo has 9 figs. If he eats 2", "Question": "How many are left?", "Answer": 7.0},
        {"id": "x", "problem": "Ivo has 9 figs. If he eats 2, how many are left?", "answer": "7", "steps": ()},
    ),
    "body with no full stop": (
        {"Body": "Ivo has 9 figs", "Question": "How many has he?"},
        {"problem": "Ivo has 9 figs. How many has he?", "answer": None},
    ),
    "solution in paragraphs": (
        {"unique_id": 7, "problem": "Q?", "solution": "Halve it.\n\nSo $\\frac{1}{2}$.", "answer": "\\frac{1}{2}"},
        {"id": "7", "answer": "\\frac{1}{2}", "steps": ("Halve it.", "So $\\frac{1}{2}$.")},
    ),
    "solution that is only a number": ({"problem": "Q?", "solution": 42}, {"answer": "42", "steps": ()}),
    "solution ending in the answer": (
        {"problem": "Q?", "solution": "Add.\n#### 5"},
        {"answer": "5", "steps": ("Add.",)},
    ),
    "answer and unit": (
        {"problem_text": "Q?", "answer_number": "2.50", "unit": " $10^4 \\mathrm{~J}$ "},
        {"answer": "2.50 \\times 10^4 \\mathrm{~J}", "domain": "physics"},
    ),
    "statement and proof": (
        {"problem_name": "p", "informal_statement": "Show it.", "informal_proof": "It is so."},
        {"id": "p", "problem": "Show it.", "answer": None, "steps": ("It is so.",)},
    ),
    "false claim": (
        {"problem": "Prove it.", "is_adversarial": True, "solution": "Of another claim.", "gold_answer": None},
        {"expected_solvable": False, "steps": ()},
    ),
    "somebody's attempt": (
        {"input": "2 + 2 =", "target": "4", "answer": "5", "steps": ["It is 5."], "mistake_index": 0},
        {"answer": "4", "steps": ()},
    ),
    "domain and solvability": (
        {"problem": "Q?", "domain": "Physics", "expected_solvable": "no"},
        {"domain": "physics", "expected_solvable": False},
    ),
    "text from other systems": ({"problem": " Zoe\u0308\u00a0has\r\n2. "}, {"problem": "Zoë has\n2."}),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_rows_are_recognized_by_their_columns(save, shape):
    row, expected = SHAPES[shape]
    [problem] = read_problems(save("problems.json", {"problems": [row]}))
    assert {field: getattr(problem, field) for field in expected} == expected


@pytest.mark.parametrize(
    ("separator", "written", "read"),
    [
        (",", ["51.0", "2.50", "1.5E+3", "−7", '"1,234.5"'], ["51", "2.50", "1500", "-7", "1234.5"]),
        (",", ["007", "1/2", '"1,-2"', "1e999", "1E99999999"], ["007", "1/2", "1,-2", "1e+999", "1E99999999"]),
        (";", ["2,5", "1.234", "1,234", "1\u00a0234,5"], ["2.5", "1234", "1.234", "1234.5"]),
        (";", ["2.5", "1.234", "1,234"], ["2.5", "1.234", "1234"]),
        (";", ["#### 1,234"], ["1234"]),
    ],
)
def test_numbers_are_read_as_the_file_writes_them(save, separator, written, read):
    text = "".join(
        f"{question}{separator}{answer}\n" for question, answer in [("question", "answer"), *enumerate(written)]
    )
    assert [problem.answer for problem in read_problems(save("p.csv", text))] == read


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("p.csv", "question;answer\nQ?;1.234\n", "line 2: the answer '1.234' is ambiguous"),
        ("p.csv", "question;answer\nQ?;2.5\nR?;2,5\n", "line 3: the answer '2,5' is ambiguous"),
        ("p.csv", "question,answer\nQ?,(7)\n", "may or may not be negative"),
        ("p.csv", "question,answer\nQ?,NaN\n", "not an answer"),
        ("p.csv", 'question,answer\n"Two\nlines",1\n,2\n', "line 4: the problem is empty"),
        ("p.csv", "question,domain\nQ?,poetry\n", "neither math nor physics"),
        ("p.csv", "question,answer,unit\nQ?,5,Unit 3\n", "not a unit of measure"),
        ("p.csv", "question,solvable\nQ?,maybe\n", "neither true nor false"),
        ("p.jsonl", '{"problem": "Q?", "answer": Infinity}', "not an answer"),
        ("p.jsonl", r'{"problem": "What is \frac{1}{2}?"}', "double LaTeX's backslashes"),
    ],
)
def test_doubtful_cells_are_refused(save, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read_problems(save(name, text))


def test_ids_come_from_content_and_stay_unique(save):
    first = read_problems(save("first.csv", "question\nA?\nB?\nB?\n"))
    second = read_problems(save("second.csv", "question\nC?\nB?\nB?\nA?\n"))
    assert len({problem.id for problem in first}) == 3
    assert set(first) < set(second)
