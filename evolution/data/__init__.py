"""Problems, solutions and scores: users' files, the built-in sets, and splits."""

from evolution.data.builtin_sets import BUILTIN_SETS, builtin
from evolution.data.faults import planted_faults
from evolution.data.problems import read_problems
from evolution.data.rows import Problem, Solution, problem_key
from evolution.data.scores import read_scores
from evolution.data.solutions import read_solutions
from evolution.data.splits import Splits, split

__all__ = [
    "BUILTIN_SETS",
    "Problem",
    "Solution",
    "Splits",
    "builtin",
    "planted_faults",
    "problem_key",
    "read_problems",
    "read_scores",
    "read_solutions",
    "split",
]
