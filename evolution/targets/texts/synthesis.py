"""Cases that a model writes, for users who have none."""

import re
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from typing import Any

import dspy

from evolution.data import problem_key
from evolution.data.cases import NO_TOOL, Case
from evolution.data.tables.row import scrubbed
from evolution.models.adapter import Miss
from evolution.models.engine import Engine, sampling
from evolution.records import digest
from evolution.targets.texts.subject import TextSubject
from evolution.targets.texts.tables import table
from evolution.targets.texts.tool import NEIGHBOURS

BATCH = 8
TRIES = 3
"""Calls for each that would do if no case were ever a duplicate."""
ALIKE = 0.8
"""The share of their words from which two requests count as one."""

_VARIED = "Make them differ in subject and wording, with concrete details, and write nothing else."
_REQUESTS = dspy.Signature(
    "tool, wanted, manner -> requests",
    f"You write what users type to an assistant that has tools. Write {BATCH} requests as a numbered list, one a line. "
    f"Never name a tool. {_VARIED}",
)
_RUBRIC = "a rubric: one sentence on what a good reply does, which can be checked from the reply alone"
_SCENARIOS = dspy.Signature(
    "guidance, manner -> scenarios",
    f"You write {BATCH} tests for an assistant that follows some guidance. Test what it is for, with hard cases "
    f"too. Each test is a request that a user types, and {_RUBRIC}. {_VARIED}",
)
_RUBRIC_FOR = dspy.Signature(
    "guidance, request -> rubric",
    f'If the guidance has no bearing on the request, reply "Unrelated". Otherwise reply with {_RUBRIC}.',
)
_MANNERS = (
    "short and blunt",
    "polite, with some background",
    "indirect: the need is implied",
    "from an expert, with jargon",
    "from a beginner",
    "hurried, in lower case",
    "about an unusual situation",
)
_ITEM = re.compile(r"^\W{0,3}(?:\d+[.):]|[-*•]) +(.*\w.*)$", re.MULTILINE)
_SCENARIO = re.compile(r"\bRequest[*_]*:[*_]*(.*\w.*)\n\W*Rubric[*_]*:[*_]*(.*\w.*)", re.IGNORECASE)


class Writer:
    """Adds cases to those that there are, and drops any that repeats one."""

    def __init__(self, subject: TextSubject, engine: Engine, known: Sequence[Case], room: int) -> None:
        """`room` is how many characters of the text the model can be shown."""
        self._subject, self._engine = subject, engine
        self._guidance = f"{subject.text.summary}\n{subject.original}".strip()[:room]
        self._words = [_words(case.problem) for case in known]
        # Adding to a file must not bring back, from the journal, the rows that its owner has deleted.
        self._first = int(digest([case.problem for case in known])[:6], 16) if known else 0
        self.cases: list[Case] = []

    def from_logs(self, requests: Sequence[Case], wanted: int) -> None:
        """Give a rubric to the requests on which the text has a bearing, the likeliest first."""
        about = _words(self._guidance)
        fresh = [case for case in requests if not self._repeats(case)]
        fresh.sort(key=lambda case: -len((words := _words(case.problem)) & about) / (len(words) + 5))
        self._gather(lambda place: self._with_rubric(fresh[place]), min(len(fresh), TRIES * wanted), 1, wanted)

    def invent(self, wanted: int) -> None:
        write = self._requests if self._subject.kind == "tool" else self._scenarios
        self._gather(write, TRIES * -((len(self.cases) - wanted) // BATCH), BATCH, wanted)

    def _gather(self, write: Callable[[int], list[Case]], most_calls: int, each: int, wanted: int) -> None:
        made = 0
        while (calls := min(-((len(self.cases) - wanted) // each), most_calls - made)) > 0:
            for case in (case for batch in self._engine.map(write, range(made, made + calls)) for case in batch):
                if not self._repeats(case):
                    self._words.append(_words(case.problem))
                    self.cases.append(case)
            made += calls

    def _repeats(self, case: Case) -> bool:
        words = _words(case.problem)
        return any(len(words & other) >= ALIKE * len(words | other) for other in self._words)

    def _requests(self, call: int) -> list[Case]:
        """Every other batch is for the tool itself. The rest are near misses: for its neighbours, or for no tool."""
        text, others = self._subject.text, self._subject.tools
        own = f"{text.name}: {text.text}"
        if call % 2 == 0:
            label, tool, wanted = text.name, own, "requests that need this tool"
        elif rival := next(islice(cycle([*others[:NEIGHBOURS], None, *others[NEIGHBOURS:]]), call // 2, None)):
            label, tool = rival.name, f"{rival.name}: {rival.description}"
            wanted = f"requests that need this tool, and not the following one, though they may sound like it. {own}"
        else:
            label, tool, wanted = NO_TOOL, own, "small talk or general questions on its subject, which need no tool"
        return [
            _case(line, tool=label) for line in _ITEM.findall(self._write(_REQUESTS, call, tool=tool, wanted=wanted))
        ]

    def _scenarios(self, call: int) -> list[Case]:
        text = self._write(_SCENARIOS, call, guidance=self._guidance, demos=table("demos")["writer"])
        return [_case(request, rubric=_bare(rubric)) for request, rubric in _SCENARIO.findall(text)]

    def _with_rubric(self, case: Case) -> list[Case]:
        try:
            with dspy.context(lm=self._engine.lm("reflection")):
                rubric = dspy.Predict(_RUBRIC_FOR, max_tokens=96)(guidance=self._guidance, request=case.problem).rubric
        except Miss:
            return []
        return [] if re.match(r"\W*unrelated", rubric, re.IGNORECASE) else [_case(case.problem, rubric=_bare(rubric))]

    def _write(self, signature: dspy.Signature, call: int, **inputs: Any) -> str:
        write = dspy.Predict(signature, max_tokens=64 * BATCH, temperature=0.9)
        try:
            with dspy.context(lm=self._engine.lm("reflection")), sampling(self._first + call):
                [text] = write(**inputs, manner=_MANNERS[call % len(_MANNERS)]).values()
        except Miss:
            return ""
        return str(text)


def _case(request: str, **expected: str) -> Case:
    return Case(id=problem_key(_bare(request))[:12], problem=_bare(request), **expected)


def _bare(text: str) -> str:
    """Without the quotation marks and control characters that a model may put in."""
    text = scrubbed(text)
    return text[1:-1] if re.fullmatch(r'["“][^"“”]+["”]', text) else text


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
