"""The four roles and their baseline prompts, which are data files."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal, get_args

from evolution.data.rows import Domain
from evolution.prompts import Prompt, PromptSet

Role = Literal["bridge", "explorer", "microkernel", "verifier"]


ROLES: tuple[Role, ...] = get_args(Role)


def model_role(role: Role) -> str:
    """Which of a run's models plays a role."""
    return "judge" if role == "verifier" else "task"


@cache
def baseline(role: Role, domain: Domain) -> PromptSet:
    """The zero-shot prompts that a role has until something better is promoted."""
    table = tomllib.loads((files("evolution.prover") / "baselines" / f"{role}.toml").read_text("utf-8"))
    prompts = {name: Prompt(instructions=text.strip(), threshold=None) for name, text in table[domain].items()}
    return PromptSet(predictors=prompts)
