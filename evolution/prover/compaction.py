"""Fit a request into a model's window, by leaving out what the step at hand can do without."""

from collections.abc import Mapping, Sequence
from typing import Any

from evolution.excerpts import CHARACTERS_PER_TOKEN, shorten
from evolution.models.calls import Identity
from evolution.prompts import PromptSet

_SPARE = ("lessons", "known", "failures")
"""Fields whose lines can go, the least needed first."""
_LABELS = 200
_LEAST_FEEDBACK = 240


def room_for(module: Any, model: Identity) -> int | None:
    """The characters left for a module's inputs beside its prompt and its reply. None if the window is unknown."""
    if model.window is None:
        return None
    reply = max(predictor.config["max_tokens"] for predictor in module.predictors()) * model.room
    prompt = max(len(prompt.text) for prompt in PromptSet.of(module).predictors.values())
    return int((model.window - reply) * CHARACTERS_PER_TOKEN - prompt - _LABELS)


def compacted(inputs: Mapping[str, str], room: int, keep: Sequence[str]) -> dict[str, str]:
    """The inputs within `room` characters, if that can be done without touching the texts in `keep`.

    The problem, the goal and the attempt are always whole.
    """
    fields, needed = dict(inputs), {line for text in keep for line in text.splitlines()}
    for name in filter(inputs.get, _SPARE):
        # The best lesson comes first, but the nearest step comes last.
        order = -1 if name == "lessons" else 1
        excess, kept = size(fields) - room, []
        for line in inputs[name].split("\n")[::order]:
            if excess > 0 and line not in needed:
                excess -= len(line) + 1
            else:
                kept.append(line)
        fields[name] = "\n".join(kept[::order])
    if feedback := fields.get("feedback"):
        fields["feedback"] = shorten(feedback, max(len(feedback) + room - size(fields), _LEAST_FEEDBACK))
    return fields


def size(inputs: Mapping[str, str]) -> int:
    return sum(map(len, inputs.values()))
