"""Exact checkers for steps, answers, claims and code. They cost no tokens, and abstain when they are unsure."""

from evolution.checks.answers.finals import final_answer, last_answer
from evolution.checks.checker import Checker, same_answer
from evolution.checks.result import StepCheck
from evolution.checks.steps.blanks import blank_result, numbers_in

__all__ = ["Checker", "StepCheck", "blank_result", "final_answer", "last_answer", "numbers_in", "same_answer"]
