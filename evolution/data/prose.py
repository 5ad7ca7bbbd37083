"""Solutions written as text or Markdown, cut into steps."""

import re
from collections.abc import Iterable

_NUMBERED = re.compile(
    r"^(?:#+ +)?(?:\*\*)?"
    r"(?:step +(?P<step>\d{1,4})\b(?!\.\d)[.:)]?|\(?(?P<item>\d{1,4})[.)](?=[\s*]))(?:\*\*[.:]?)?\s*",
    re.IGNORECASE | re.MULTILINE,
)
_BULLET = re.compile(r"[-*•] +")
_BLANK_LINE = re.compile(r"\n\s*\n")
_HEADING = re.compile(r"^#{1,6} +", re.MULTILINE)
_OPENER = re.compile(r"(?<!\\)\\\[|\\begin\{")
_CLOSER = re.compile(r"\\\]|\\end\{")
_LABEL = r"^(?:#+ +)?[*_]*(?:{})(?: \d+)?[*_]*(?:[.:][*_]*(?!\S)|[ \t]*$)"
_PROBLEM = re.compile(_LABEL.format("problem|question|claim|theorem"), re.IGNORECASE | re.MULTILINE)
_SOLUTION = re.compile(_LABEL.format("(?:worked )?solution|proof|steps|working"), re.IGNORECASE | re.MULTILINE)


def split_steps(text: str) -> list[str]:
    """Numbered steps if there are any, else paragraphs, else lines. Displayed mathematics is never cut."""
    if markers := _step_markers(text):
        ends = [marker.start() for marker in markers[1:]] + [len(text)]
        steps = [
            _reopened(marker) + text[marker.end() : end].strip() for marker, end in zip(markers, ends, strict=True)
        ]
        # An introduction joins the first step, so that steps keep the places that their writer gave them.
        return [f"{text[: markers[0].start()].strip()}\n{steps[0]}".strip(), *steps[1:]]
    paragraphs = _whole(_BLANK_LINE.split(text), "\n\n")
    steps = paragraphs if len(paragraphs) > 1 else _whole(text.split("\n"), "\n")
    # A lone dash may be a minus sign; one before every step is a bullet.
    if len(steps) > 1 and all(_BULLET.match(step) for step in steps):
        return [_BULLET.sub("", step, count=1) for step in steps]
    return steps


def split_document(text: str) -> tuple[str, list[str]]:
    """The problem and the steps of one solution. Either is empty if it cannot be found."""
    text = "\n".join(line.rstrip() for line in text.split("\n"))
    if label := _SOLUTION.search(text):
        problem, solution = text[: label.start()], text[label.end() :]
    elif markers := _step_markers(text):
        problem, solution = text[: markers[0].start()], text[markers[0].start() :]
    else:
        problem, *steps = split_steps(_after_label(text)) or [""]
        return _HEADING.sub("", problem), steps
    return _HEADING.sub("", _after_label(problem)).strip(), split_steps(solution.strip())


def count_solutions(text: str) -> int:
    """How many times a solution is announced."""
    return len(_SOLUTION.findall(text))


def _after_label(text: str) -> str:
    label = _PROBLEM.search(text)
    if label is None:
        return text
    # Only a title is dropped: other text above the label may define what the problem speaks of.
    preamble = [line for line in text[: label.start()].split("\n") if line and not _HEADING.match(line)]
    return "\n".join([*preamble, text[label.end() :].strip()])


def _step_markers(text: str) -> list[re.Match[str]]:
    """Beside "Step 1", a numbered list is part of a step; and a list that starts at 42 is a sentence's end."""
    found = list(_NUMBERED.finditer(text))
    found = [marker for marker in found if marker["step"]] or found
    return found if found and int(found[0]["step"] or found[0]["item"]) <= 1 else []


def _reopened(marker: re.Match[str]) -> str:
    """The bold type that a marker such as '**Step 1: Add**' opens and leaves for its title to close."""
    return "**" if marker[0].count("**") == 1 else ""


def _whole(pieces: Iterable[str], joint: str) -> list[str]:
    """Join a piece to the next if it is only a title, announces what follows, or ends inside a displayed block."""
    groups: list[list[str]] = []
    depth, fences, unfinished = 0, 0, False
    for piece in filter(None, map(str.strip, pieces)):
        if not unfinished:
            groups.append([])
        groups[-1].append(piece)
        depth = max(0, depth + len(_OPENER.findall(piece)) - len(_CLOSER.findall(piece)))
        fences += piece.count("$$") + piece.count("```")
        title = _HEADING.match(piece) and "\n" not in piece and not piece.endswith(("?", "."))
        unfinished = bool(title or piece.endswith(":") or depth or fences % 2)
    return [joint.join(group) for group in groups]
