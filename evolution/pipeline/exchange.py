"""Prompts as files: what `export` writes, and what `--candidate` reads."""

import json
from pathlib import Path
from typing import Any

from evolution.checks import Checker
from evolution.errors import InputError
from evolution.prompts import Prompt, PromptSet
from evolution.prover.roles import Role
from evolution.targets.roles import TARGETS

_FITTED = {"threshold", "suspicion"}


def dspy_state(role: Role, prompts: PromptSet) -> dict[str, Any]:
    """What `dspy.Module.load` reads. Fitted bars ride along, under keys that DSPy sets as attributes."""
    from dspy.utils.saving import get_dependency_versions

    state: dict[str, Any] = prompts.apply(TARGETS[role]({role: prompts}, Checker()).module()).dump_state()
    for name, prompt in prompts.predictors.items():
        state[name] |= prompt.model_dump(include=_FITTED)
    return state | {"metadata": {"dependency_versions": get_dependency_versions()}}


def read_candidate(path: Path, baseline: PromptSet) -> PromptSet:
    """A JSON file as `export` writes it, or plain text as the instructions of the role's first predictor."""
    try:
        text = path.read_text("utf-8-sig").strip()
        if not text:
            raise ValueError("it is empty")
        if path.suffix.lower() != ".json":
            return baseline.changed(next(iter(baseline.predictors)), instructions=text)
        state = json.loads(text)
        return PromptSet(predictors={name: _prompt(state[name]) for name in baseline.predictors})
    except (OSError, ValueError, KeyError, TypeError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"Cannot read a prompt from {path}: {cause}. Give text, or JSON from `evolve export`."
        ) from None


def _prompt(state: dict[str, Any]) -> Prompt:
    fitted = {bar: state.get(bar) for bar in _FITTED}
    return Prompt(instructions=state["signature"]["instructions"], demos=state["demos"], **fitted)
