import runpy
from pathlib import Path

import pytest

bench = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "bench_search.py"))


@pytest.mark.parametrize("search", ["tree", "flat"])
def test_with_a_perfect_verifier_no_wrong_answer_of_a_careless_model_is_verified(search):
    problems = bench["stories"](range(4, 8), 8)
    model = bench["Simulated"](problems, step_error=0.3, verifier_error=0, seed=0)
    solved, wrong, _ = bench["tally"](problems, bench["run"](search, problems, model)).sum(axis=0)
    assert wrong == 0 and solved >= 6
