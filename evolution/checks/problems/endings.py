"""Judge what a solution arrives at. An answer is picked out of prose by a guess, so the guess must be a safe one."""

import re
from collections.abc import Sequence
from itertools import takewhile

from evolution.checks.answers.finals import answering_step, final_answer, marked_answer, values_in, without_check
from evolution.checks.answers.qualifiers import is_formula
from evolution.checks.answers.spelled import with_numerals
from evolution.checks.arithmetic import evaluate
from evolution.checks.chains import Reading, Side
from evolution.checks.isolated.worker import Worker
from evolution.checks.problems.grading import grade, is_unknown
from evolution.checks.problems.tasks import Task
from evolution.checks.relations.sampling import holds_at
from evolution.checks.result import StepCheck, undecided
from evolution.checks.tokens import Token, tokenize
from evolution.checks.tree import name
from evolution.checks.vocabulary import AFFIRMING, CONNECTIVES, DOUBTING, EQUATING, NEGATING, REJECTING

_BOLD = re.compile(r"(?<![\w)])\*\*(\S[^*]*)\*\*")


def check_ending(task: Task, steps: Sequence[str], worker: Worker) -> StepCheck:
    """`proved` needs the solution to close on the right answer; `refuted`, that it cannot have meant the right one."""
    at = answering_step(steps)
    answer = None if at is None else final_answer(steps[at])
    if at is None or answer is None:
        return undecided("no answer is stated")
    check = grade(task, answer, worker)
    if check.status == "proved":
        ending = "\n".join(steps[at:])
        body = without_check(ending)
        is_safe = (
            len(body.strip()) <= len(steps[at].strip())
            and _closes_on(task, body, answer)
            and _only_calculates(Reading(ending[len(body) :]))
        )
    elif check.status == "refuted" and not marked_answer(steps[at]):
        stated = {side.tree: side for step in steps for side in values_in(Reading(with_numerals(step)))}
        is_safe = _closes_on(task, without_check(steps[at]), answer) and not any(
            _may_be_right(task, side, worker) for side in stated.values()
        )
    else:
        return check
    return check if is_safe else undecided("the solution does not plainly end on one answer")


def _closes_on(task: Task, text: str, answer: str) -> bool:
    """Whether the text's last formula is the answer, and is asserted with nothing that could take it back."""
    tokens, wanted = _bare(text.rstrip("! \n")), [token.text for token in _bare(answer)]
    end = max((i + 1 for i, token in enumerate(tokens) if is_formula(token)), default=0)
    start = end - len(list(takewhile(is_formula, reversed(tokens[:end]))))
    formula = [token.text for token in tokens[start:end]]
    if not formula or wanted[-len(formula) :] != formula:
        return False
    lead = list(takewhile(lambda token: token.text not in (".", "\n"), reversed(tokens[:start])))
    rest = {token.text.lower() for token in takewhile(lambda token: token.kind != "stop", tokens[end:])}
    return (
        _introduces(task, lead, wanted)
        and rest <= CONNECTIVES | {"answer", "result", "solution", "required"}
        and not _wavers(lead + tokens[end:])
        and "?" not in text.rpartition(formula[-1])[2]
    )


def _bare(text: str) -> list[Token]:
    text = with_numerals(_BOLD.sub(r"\1", text))
    return [token for token in tokenize(f": {text}") if token.text not in ("{", "}", "#")]


def _introduces(task: Task, lead: list[Token], answer: list[str]) -> bool:
    """Whether the tokens before a value, nearest first, offer it as the result."""
    if not lead or lead[0].kind == "stop":
        return True
    word = lead[0].text.lower()
    if word == "=":
        named = [token.text for token in takewhile(lambda token: token.kind not in ("word", "stop"), lead[1:])]
        subject = list(takewhile(lambda text: text != "=", reversed(named)))
        has_letter = any(text[0].isalpha() and len(text.partition("_")[0]) == 1 for text in subject)
        return task.goal != "solve" or not has_letter or (len(subject) == 1 and is_unknown(task, subject[0]))
    if word in ("to", "as"):
        return len(lead) > 1 and lead[1].text in EQUATING
    return word in AFFIRMING or word in answer or (word == "and" and "or" in answer)


def _wavers(tokens: Sequence[Token]) -> bool:
    return not (NEGATING | REJECTING | DOUBTING).isdisjoint(token.text.lower() for token in tokens)


def _only_calculates(check: Reading) -> bool:
    """Whether a closing check offers no result of its own, and does not say that it failed."""
    is_worked = all(chain.relations and evaluate(chain.sides[0].tree) is not None for chain in check.chains)
    return is_worked and not _wavers(check.tokens) and all(token.kind != "number" for token in check.outside_chains())


def _may_be_right(task: Task, side: Side, worker: Worker) -> bool:
    """Whether a value that stands somewhere in a solution is the answer, or one of the roots."""
    tree = side.tree.args[0] if side.tree.op == "label" else side.tree
    if task.goal == "solve":
        left, right = task.subject.args
        value = evaluate(tree)
        if value is None:
            return False
        if holds_at(left, "=", right, {name(*task.subject.variables): value}):
            return True
    if tree == task.subject or (not tree.variables and not tree.is_worked_out and tree.has("+", "-")):
        return False
    text = side.text[: side.unlabelled[-1].end - side.start] if side.tree.op == "label" else side.text
    status = grade(task, text, worker).status
    return status == "proved" or (status == "undecided" and tree.has_decimals and tree.is_worked_out)
