"""Prompts as files: what `export` writes, and what `--candidate` reads."""

import json
from pathlib import Path
from typing import Any

from evolution.checks import Checker
from evolution.errors import InputError
from evolution.prompts import Prompt, PromptSet
from evolution.prover.roles import Role
from evolution.targets.roles import TARGETS
from evolution.targets.target import Target

_FITTED = {"threshold", "suspicion"}


def dspy_state(role: Role, prompts: PromptSet) -> dict[str, Any]:
    """What `dspy.Module.load` reads. Fitted bars ride along, under keys that DSPy sets as attributes."""
    from dspy.utils.saving import get_dependency_versions

    state: dict[str, Any] = prompts.apply(TARGETS[role]({role: prompts}, Checker()).module()).dump_state()
    for name, prompt in prompts.predictors.items():
        state[name] |= prompt.model_dump(include=_FITTED)
    return state | {"metadata": {"dependency_versions": get_dependency_versions()}}


def read_candidate(path: Path, target: Target) -> PromptSet:
    """A JSON file as `export` writes it, or plain text as the instructions of the first predictor."""
    baseline = target.baseline
    try:
        text = path.read_text("utf-8-sig").strip()
        if not text:
            raise ValueError("it is empty")
        if path.suffix.lower() != ".json":
            return baseline.changed(next(iter(baseline.predictors)), instructions=target.typed(text))
        state = json.loads(text)
        return PromptSet(predictors={name: _prompt(state[name], target) for name in baseline.predictors})
    except (OSError, ValueError, KeyError, TypeError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"Cannot read a prompt from {path}: {cause}. Give text, or JSON from `evolve export`."
        ) from None


def _prompt(state: dict[str, Any], target: Target) -> Prompt:
    fitted = {bar: state.get(bar) for bar in _FITTED}
    prompt = Prompt(instructions=state["signature"]["instructions"], demos=state["demos"], **fitted)
    if prompt.demos and not target.takes_demos:
        raise ValueError("it has demos, and only a text can ship")
    return prompt.model_copy(update={"instructions": target.typed(prompt.instructions)})
