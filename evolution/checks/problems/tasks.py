"""Understand a problem that is wholly mathematics, such as "Solve 2x + 3 = 7", or decline to."""

import re
from itertools import groupby
from typing import Literal, NamedTuple, cast

from evolution.checks.parser import parse
from evolution.checks.tokens import Token, tokenize
from evolution.checks.tree import Node, apply, name

Goal = Literal["evaluate", "simplify", "expand", "factor", "solve"]

_ASK = r"(?:(?:what is|what's|find|compute|calculate|evaluate|determine|work out) )?(?:the )?"
_EXPRESSION = r"(?:the )?(?:following )?(?:expression |polynomial |function |equation |integral )?"
_VALUE = rf"{_ASK}(?:(?:exact )?(?:value|result) of )?{_EXPRESSION}(?P<subject>#)"
_GIVEN = r"(?P<given># = #(?: (?:and )?# = #)*)"
_DEFINED = rf"{_EXPRESSION}(?:# = )?(?P<subject>#)"
_VARIABLE = r"(?: (?:with respect to|for) (?P<variable>#))?"
_EQUATION = rf"{_EXPRESSION}(?P<subject>#) = (?P<other>#)"
# In an outline each expression is "#". A problem must match from end to end, so any unknown condition rules it out.
_FORMS = [
    ("evaluate", rf"{_VALUE}(?: =)?"),
    ("evaluate", rf"(?:if|let|given) {_GIVEN} (?:then )?{_VALUE}"),
    ("evaluate", rf"{_VALUE} (?:when|if|for|at|where|given) {_GIVEN}"),
    ("simplify", rf"simplify {_EXPRESSION}(?P<subject>#)"),
    ("expand", rf"expand (?:and simplify )?{_EXPRESSION}(?P<subject>#)"),
    ("factor", rf"factor(?:ise|ize)? {_EXPRESSION}(?P<subject>#)(?: completely)?"),
    ("derivative", rf"(?:differentiate|{_ASK}derivative of) {_DEFINED}{_VARIABLE}"),
    ("integral", rf"(?:integrate|{_ASK}(?:an )?(?:(?:indefinite )?integral|antiderivative) of) {_DEFINED}{_VARIABLE}"),
    ("integral", rf"(?:integrate|{_ASK}(?:definite )?integral of) {_DEFINED} from (?P<low>#) to (?P<high>#)"),
    ("solve", rf"solve {_EQUATION}{_VARIABLE}"),
    ("solve", rf"(?:solve for|{_ASK}(?:value of )?)\s?(?P<variable>#) (?:(?:if|in|when|given|such that) )?{_EQUATION}"),
]


class Task(NamedTuple):
    """What to do, and to what. To solve, the subject is the left side minus the right."""

    goal: Goal
    subject: Node


class Outline:
    """A text as its words in lower case, with "#" for each expression and "?" for each that cannot be read."""

    def __init__(self, text: str) -> None:
        parts: list[str] = []
        self.trees: list[Node] = []
        tokens = tokenize(text)
        for is_math, group in groupby(enumerate(tokens), lambda item: _is_math(tokens, item[0])):
            run = [token for _, token in group]
            if not is_math:
                parts += [token.text.lower() for token in run if token.kind != "stop"]
            elif (parsed := parse(run)) and not parsed.ambiguous:
                parts.append("#")
                self.trees.append(parsed.tree)
            else:
                parts.append("?")
        self.text = " ".join(parts)

    def within(self, match: re.Match[str], group: str) -> list[Node]:
        """The expressions that a group of a match covers."""
        if not match.groupdict().get(group):
            return []
        return self.trees[self.text.count("#", 0, match.start(group)) : self.text.count("#", 0, match.end(group))]


def understand(problem: str) -> Task | None:
    """The task, if the problem says nothing else."""
    outline = Outline(problem)
    for goal, form in _FORMS:
        if match := re.fullmatch(form, outline.text):
            return _task(goal, {group: outline.within(match, group) for group in match.groupdict()})
    return None


def _is_math(tokens: list[Token], at: int) -> bool:
    is_share = tokens[at].text == "of" and at > 0 and tokens[at - 1].text == "%"
    return is_share or tokens[at].kind not in ("word", "stop", "relation")


def _task(goal: str, parts: dict[str, list[Node]]) -> Task | None:
    (subject,), given = parts["subject"], parts.get("given", [])
    if given:
        names, values = given[::2], given[1::2]
        if subject.op == "name" and len(given) == 2 and names[0].variables | values[0].variables == {subject.text}:
            return Task("solve", apply("-", *given))
        if any(node.op != "name" for node in names) or len(set(names)) < len(names):
            return None
        subject = subject.substitute(dict(zip(names, values, strict=True)))
    if goal == "solve":
        subject = apply("-", subject, *parts["other"])
    if subject.has("call", "label") or "i" in subject.variables:
        return None
    if goal in ("solve", "derivative", "integral"):
        variables = parts.get("variable") or [name(text) for text in subject.variables]
        if len(variables) != 1 or variables[0].op != "name":
            return None
        if goal == "solve":
            return Task("solve", subject) if subject.variables == {variables[0].text} else None
        return Task("evaluate", apply(goal, subject, *variables, *parts.get("low", []), *parts.get("high", [])))
    if goal == "evaluate" and subject.variables and not subject.has("derivative", "integral"):
        return None
    return Task(cast(Goal, goal), subject)
