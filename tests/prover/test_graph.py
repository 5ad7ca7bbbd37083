from random import Random

import pytest

from evolution.prover.graph import Graph
from evolution.prover.puct import Arm, by_promise
from evolution.prover.verdicts import Verdict, fault

ANCHOR = Verdict("anchor", "model", 0.99)


@pytest.mark.parametrize("seed", range(25))
def test_any_edits_leave_an_ordered_graph_whose_verdicts_match_their_premises(seed):
    rng = Random(seed)

    def step():
        a, b = rng.randrange(1, 9), rng.randrange(1, 9)
        return rng.choice([f"So {a} + {b} = {a + b}."] * 3 + [f"There are {a} of them."])

    def basis(id):
        return id, graph.texts([*graph.ancestors(id), id])

    graph = Graph("Given 1, 2, 3 and 4.", [step() for _ in range(rng.randrange(1, 8))])
    judged = set()
    for _ in range(30):
        id, move = rng.choice(graph.order), rng.random()
        if move < 0.6:
            graph.record(id, ANCHOR)
            judged.add(basis(id))
        elif move < 0.85:
            graph.fill(id, step(), graph.before(id), ANCHOR)
            judged.add(basis(id))
        else:
            graph.record(id, fault("wrong"))
            graph.subdivide(id, "Get halfway.")
            assert graph.before(id)[-1] in graph.atoms[id].premises
        assert graph.ancestors(graph.last) == graph.order[:-1]
        assert all(set(graph.atoms[id].premises) <= set(graph.before(id)) for id in graph.order)
        assert all(basis(id) in judged for id in graph.order if graph.verdict(id) == ANCHOR)
        assert not any(set(graph.ancestors(id)) & set(graph.frontier()) for id in graph.frontier())
        assert graph.closed == all(graph.verdict(id) == ANCHOR for id in graph.order)


def test_rewriting_a_premise_unanchors_its_dependents_alone():
    graph = Graph("Given 2, 3, 4 and 9.", ["2 + 3 = 5", "4 * 9 = 36", "5 * 9 = 45", "45 + 36 = 81"])
    for id in graph.order:
        graph.record(id, ANCHOR)
    graph.fill(0, "3 + 2 = 5", [], ANCHOR)
    assert [step.status for step in graph.steps()] == ["anchor", "anchor", "unchecked", "unchecked"]


@pytest.mark.parametrize(
    ("dependent", "becomes"),
    [
        ("Then 18 - 4 = 14, so 14 remain.", "Then 16 - 4 = 12, so 12 remain."),
        ("The answer is 18.", "The answer is 16."),
        ("Then 4 * 4 = 16.", "Then 4 * 4 = 16."),
        ("Then 18 - 4 = 11.", None),
        ("Then 18 / 9 = 2.", None),
        ("Then x + 18 = 2y.", None),
    ],
)
def test_a_changed_result_is_carried_down_or_leaves_a_gap(dependent, becomes):
    graph = Graph("Given 7, 9 and 4.", ["7 + 9 = 18", dependent])
    graph.fill(0, "7 + 9 = 16", [], ANCHOR)
    last = graph.steps()[-1]
    assert (last.text, last.status) == ((becomes, "unchecked") if becomes else (dependent, "gap"))


def test_a_number_with_two_sources_is_not_carried():
    graph = Graph("Given 7, 9 and 18.", ["7 + 9 = 18", "18 + 18 = 36"])
    graph.fill(0, "7 + 9 = 16", [], ANCHOR)
    assert list(graph.gaps()) == [1]


def test_puct_weighs_value_against_novelty():
    assert by_promise({"weak": Arm(0.2, 1, 0), "strong": Arm(0.9, 1, 0)}) == ["strong", "weak"]
    assert by_promise({"tried": Arm(0.9, 0.1, 1), "new": Arm(0.2, 1, 0)}) == ["new", "tried"]
    assert by_promise({"stubborn": Arm(0, 0.25, 0), "plain": Arm(0, 0.5, 0)}) == ["plain", "stubborn"]
