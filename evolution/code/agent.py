"""The mutator for capable models: a loop of tool calls."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import dspy

from evolution.code.examiner import Examiner
from evolution.code.lab import Lab
from evolution.code.sources import Files, plain
from evolution.code.tools import Toolbox
from evolution.excerpts import shorten
from evolution.models.adapter import Miss
from evolution.records import canonical

TEMPERATURE = 0.7
MOST_NUDGES, MOST_CALLS_A_STEP = 3, 8
LONGEST_SUMMARY = 160

# What stays the same comes first, for a provider's prompt cache.
_SIGNATURE = dspy.Signature(
    "bug, repro, lessons, files_before_your_edits, test_output, steps_so_far -> note",
    "You repair a bug in a Python repository with the tools. Make the smallest edit that mends its cause, then call "
    "run_tests; you may call several tools at once. Only the files shown can be edited. Keep public signatures, "
    "registrations and error handling, add no lint, and never special-case a test.",
)


class Step(NamedTuple):
    action: str
    result: str


class Agent(dspy.Module):
    def __init__(self, lab: Lab, examiner: Examiner, lessons: str) -> None:
        super().__init__()
        self._lab, self._examiner, self._lessons, self._room = lab, examiner, lessons, lab.subject.room
        self.act = dspy.Predict(_SIGNATURE, max_tokens=512)

    def forward(self, files: Files, feedback: str, iteration: int) -> Any:
        subject, tools = self._lab.subject, Toolbox(self._lab, self._examiner, files)
        share = self._room // 3 // len(files)
        inputs = {
            "bug": subject.brief,
            "repro": subject.repro,
            "lessons": self._lessons,
            "files_before_your_edits": "\n".join(f"# {path}\n{shorten(plain(files[path]), share)}" for path in files),
            "test_output": shorten(feedback, self._room // 6),
        }
        config = {"tools": tools.offered, "temperature": TEMPERATURE if iteration else 0.0}
        steps: list[Step] = []
        made: dict[str, int] = {}
        nudges = 0
        for _ in range(subject.steps):
            history, whole_from = compacted(steps, self._room // 2)
            try:
                reply = self.act(**inputs, steps_so_far=history, config=config)
                calls, note, nudge = reply.tool_calls, reply.note, "That called no tool. Go on: edit, then run_tests."
            except Miss as miss:
                calls, note, nudge = (), "", f"{miss} Go on with one small tool call."
            if note and not calls and tools.files != files:
                break
            if note or not calls:
                steps.append(Step(f"You said: {note or 'nothing'}", "" if calls else nudge))
            nudges += 1
            for call in calls[:MOST_CALLS_A_STEP]:
                action = f"{call.name} {canonical(call.arguments)}"
                key = canonical([action, tools.files])
                if made.get(key, -1) >= whole_from:
                    steps.append(Step(action, "You did just this before, and nothing has changed. Try something else."))
                    continue
                made[key], nudges = len(steps), 0
                steps.append(Step(action, tools.use(call.name, call.arguments)))
                if tools.repaired:
                    return tools.files
            if nudges == MOST_NUDGES:
                break
        return tools.files


def compacted(steps: Sequence[Step], room: int) -> tuple[str, int]:
    """The history within `room` characters, and the first step that stands whole. Older ones get a line each."""
    texts = [shorten(f"> {action}\n{result}".strip(), room * 2 // 3) for action, result in steps]
    first = 0
    while first < len(texts) - 1 and sum(map(len, texts)) > room:
        texts[first] = " ".join(texts[first].split())[:LONGEST_SUMMARY] + " [cut]"
        first += 1
    return "\n".join(texts)[-room:], first
