"""The mutator for small models: one call, which rewrites one function."""

from typing import Any

import dspy

from evolution.code.functions import functions, replaced, surroundings, suspects, text_of
from evolution.code.sources import Files, plain, restored
from evolution.code.subject import CodeSubject
from evolution.excerpts import CHARACTERS_PER_TOKEN, shorten
from evolution.models.adapter import Miss

TEMPERATURE = 0.8
LONGEST_CONTEXT, LONGEST_FAILURE = 600, 900

# A small model heeds most what stands last, and would copy the function if that did.
_SIGNATURE = dspy.Signature(
    "lessons, context, buggy_function, failing_test, bug -> fixed_function",
    "You fix bugs in Python. Change the function so that the bug is gone and the test passes. "
    "Keep its name and parameters. Reply with the whole fixed function and nothing else.",
)
_DEMOS = (
    {
        "buggy_function": '```python\ndef initials(name):\n    return "".join(part[1] for part in name.split())\n```',
        "failing_test": "    assert initials(\"Ada King\") == \"AK\"\nE   AssertionError: assert 'di' == 'AK'",
        "bug": "Initials come out as the wrong letters.",
        "fixed_function": '```python\ndef initials(name):\n    return "".join(part[0] for part in name.split())\n```',
    },
)


class OneShot(dspy.Module):
    """Takes the suspects in turn. The first try at each is the model's likeliest, and later ones are sampled."""

    def __init__(self, subject: CodeSubject, lessons: str) -> None:
        super().__init__()
        self._subject, self._lessons = subject, lessons
        self._tried: set[str] = set()
        self.rewrite = dspy.Predict(_SIGNATURE)
        self.rewrite.demos = list(_DEMOS)

    def forward(self, files: Files, feedback: str, iteration: int) -> Any:
        path, brief = self._subject.name, self._subject.brief
        source = plain(files[path])
        if not (names := suspects(source, brief, feedback)):
            return files
        name = names[iteration % len(names)]
        function = text_of(source, functions(source)[name])
        temperature = TEMPERATURE if name in self._tried else 0.0
        self._tried.add(name)
        try:
            reply = self.rewrite(
                lessons=self._lessons,
                context=shorten(surroundings(source).strip(), LONGEST_CONTEXT),
                buggy_function=f"```python\n{function}```",
                failing_test=shorten(feedback, LONGEST_FAILURE),
                bug=brief,
                config={"temperature": temperature, "max_tokens": 128 + len(function) // CHARACTERS_PER_TOKEN},
            ).fixed_function
            return files | {path: restored(files[path], replaced(source, name, plain(reply)))}
        except (Miss, SyntaxError):
            return files
