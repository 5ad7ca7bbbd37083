"""Proposers like to paste in the requests that they were shown. That is paid for on every call, and teaches little."""

import re
from collections.abc import Sequence

from evolution.optimize.objective import Task
from evolution.optimize.quoting import quoted

_FENCED = re.compile(r"(^[ \t]*(?:```|~~~).*?^[ \t]*(?:```|~~~))", re.DOTALL | re.MULTILINE)
# A sentence runs on through quotations and abbreviations.
_INSIDE = r"""(?:"[^"]*"(?<![.!?]")|“[^”]*”(?<![.!?]”)|\b(?i:e\.g\.|i\.e\.)|.)"""
_SENTENCE = re.compile(rf"""{_INSIDE}+?(?:[.!?]+["'”’)]*\s+(?![a-z\s])|$)""")
_OPENING = re.compile(r"[\W\d_]*(?:for (?:example|instance)\b|e\.g\.|(?:example|sample)s?(?: \w+)?[*_]*:)", re.I)


def without_examples(proposal: str, original: str, tasks: Sequence[Task]) -> str:
    """Drops whole sentences that offer an example or quote a task, unless the original has them. Code stays."""
    suspects = set(quoted(proposal, tasks))
    shown = [task for task in tasks if task.id in suspects]

    def kept(sentence: str) -> bool:
        return sentence.strip() in original or not (_OPENING.match(sentence) or quoted(sentence, shown))

    def line(text: str) -> str:
        words = text.rstrip("\n")
        rest = _SENTENCE.sub(lambda sentence: sentence[0] * kept(sentence[0]), words)
        if rest == words:
            return text
        return rest.rstrip() + text[len(words) :] if re.search(r"[^\W\d]", rest) else ""

    pieces = _FENCED.split(proposal)
    pieces[::2] = ["".join(map(line, prose.splitlines(keepends=True))) for prose in pieces[::2]]
    return "".join(pieces).strip()
