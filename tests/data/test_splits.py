import pytest

from evolution.data import Problem, builtin, problem_key, split


def problems(texts):
    return [Problem(id=text, problem=text) for text in texts]


def sides(rows):
    return {row.id: side for side, part in vars(split(rows)).items() for row in part}


def test_duplicates_share_a_split_and_old_rows_keep_theirs():
    originals = [f"What is {n} + 1?" for n in range(35)]
    copies = {text: f" {text.upper().replace(' ', '  ')}" for text in originals[:5]}
    rows = problems([*originals, *copies.values()])
    before = sides(rows)
    after = sides(problems(f"What is {n} * 2?" for n in range(10)) + rows[::-1])
    assert all(before[original] == before[copy] for original, copy in copies.items())
    assert before.items() < after.items()


def test_the_key_ignores_form_but_not_content():
    assert problem_key("Zoë has\u00a02") == problem_key("ZOE\u0308 has 2\n") != problem_key("Zoë has 3")


def test_half_of_the_rows_are_held_out():
    splits = split(problems(map(str, range(2000))))
    assert [len(part) for part in vars(splits).values()] == pytest.approx([500, 500, 1000], rel=0.12)


def test_a_template_lies_in_one_split():
    templates = [{problem.template for problem in part} for part in vars(split(builtin("math"))).values()]
    assert min(map(len, templates)) >= 20
    assert sum(map(len, templates)) == len(set().union(*templates))
