"""Prove or refute a claim that is one closed relation, or one relation for all numbers of a kind."""

import re
from fractions import Fraction

from evolution.checks.arithmetic import evaluate
from evolution.checks.isolated.worker import Worker
from evolution.checks.problems.tasks import Outline
from evolution.checks.relations.notations import may_be_equal
from evolution.checks.relations.sampling import counterexample, trials
from evolution.checks.result import StepCheck, proved, refuted, undecided
from evolution.checks.tree import Node, apply

_QUANTIFIER = (
    r"for (?:all|every|any|each)(?P<domain>(?: positive| nonnegative)?(?: reals?| integers?)?)(?: numbers?)?"
    r"(?P<names>(?: #| and)*)"
)
_RELATION = r"(?P<sides># (?P<relation>[=<>≤≥≠]) #)"
_OPENING = r"(?:prove|show|verify)(?: that| the identity| the inequality)?"
_FORMS = [
    rf"{_OPENING} {_RELATION}(?: holds)?(?: {_QUANTIFIER})?",
    rf"{_OPENING} {_QUANTIFIER}(?: we have)? {_RELATION}",
]
_COUNTERS = frozenset("jkmnN")
_SAMPLES = [Fraction(n) for n in (1, 2, 3, 0, -1, -2, 5, 10, 100, "1/2", "-1/2", "1/10")]


def check_claim(problem: str, worker: Worker) -> StepCheck:
    outline = Outline(problem)
    match = next(filter(None, (re.fullmatch(form, outline.text) for form in _FORMS)), None)
    if match is None:
        return undecided("the claim is not a single relation")
    (left, right), relation, domain = outline.within(match, "sides"), match["relation"], match["domain"]
    variables, bound = left.variables | right.variables, outline.within(match, "names")
    is_bound = all(node.op == "name" for node in bound) and variables <= {node.text for node in bound}
    if "i" in variables or (bound and not is_bound):
        return undecided("the claim has a variable of unknown range")
    # "F = m a" is no claim about all numbers: something that is not written ties its letters together.
    may_be_law = domain is None and left.variables != right.variables
    samples = [x for x in _SAMPLES if _belongs(x, _surely_meant(domain, variables))]
    for point, held in trials(left, relation, right, samples, thorough=bool(variables)):
        if held is False and may_be_law:
            return undecided("the claim may rest on what its letters stand for")
        if held is False and relation == "=" and may_be_equal(left, right, problem):
            return undecided("the claim holds in another notation")
        if held is False:
            return refuted(f"the claim is false: {counterexample(left, right, point)}", "counterexample")
    is_exact = all(isinstance(evaluate(side), Fraction) for side in (left, right))
    if is_exact or _prove(left, relation, right, domain, worker):
        return proved("the claim holds exactly")
    return undecided("no counterexample was found, and no proof")


def _surely_meant(domain: str | None, variables: set[str]) -> str:
    """With no range named, or a letter such as n and no kind of number, only positive whole numbers are."""
    if domain is None or ("real" not in domain and "integer" not in domain and variables & _COUNTERS):
        return "positive integer"
    return domain


def _belongs(x: Fraction, domain: str) -> bool:
    is_in_range = x > 0 if "positive" in domain else x >= 0 or "nonnegative" not in domain
    return is_in_range and (x.denominator == 1 or "integer" not in domain)


def _prove(left: Node, relation: str, right: Node, domain: str | None, worker: Worker) -> bool:
    assumptions = {kind: True for kind in ("positive", "nonnegative", "integer") if kind in (domain or "")}
    # A bare identity is meant wherever both sides are defined; "for all" says that they always are.
    if domain is not None and not worker.ask("algebra.is_defined", apply("-", left, right), assumptions):
        return False
    if relation == "=":
        return worker.ask("algebra.identical", left, right, assumptions) is True
    excess = apply("-", right, left) if relation in "<≤" else apply("-", left, right)
    return worker.ask("algebra.is_positive", excess, relation in "<>≠", assumptions) is True
