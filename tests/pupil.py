"""A simulated model, and problems for it. It is as good as a test says that its prompt makes it."""

import json
import re
import zlib
from pathlib import Path

from chat_server import Say

MARKER = "MARKER"


def write_problems(count=400, start=0, path="problems.jsonl"):
    rows = []
    for n in range(start, start + count):
        bags, nuts = 3 + n % 7, 1009 + 2 * n
        total = bags * nuts
        problem = f"A crate holds {bags} bags of {nuts} nuts. Mice eat 11 nuts. How many nuts are left?"
        steps = [
            f"The crate holds {bags} * {nuts} = {total} nuts.",
            f"There are {total} - 11 = {total - 11} nuts left.",
        ]
        rows.append({"id": f"crate-{n}", "problem": problem, "steps": steps, "answer": str(total - 11)})
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def write_solutions(step=1):
    rows = [
        {"problem": f"Is {n} even?", "steps": [f"The number {n} is even, by its last digit."], "label": n % 2 - 1}
        for n in range(1000, 2600)
        if n % 2 == 0 or n // 2 % step == 0
    ]
    Path("problems.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return "problems.jsonl"


def chance(*texts):
    """A number in [0, 1) that depends on the texts alone."""
    return zlib.crc32(zlib.compress(repr(texts).encode())) % 1000 / 1000


def is_reflection(chat):
    return "instruction:" in chat.user.lower()


def pupil(*, plain=0.3, marked=0.9, with_demos=None, proposal=f"Show one calculation. {MARKER}"):
    """Right with probability `marked` if its instructions hold the marker, `with_demos` if it has any, else `plain`."""

    def script(chat):
        if is_reflection(chat):
            return proposal(chat) if callable(proposal) else proposal
        if "\nStep:" in chat.user:
            return Say("Yes", odds={"Yes": 0.99, "No": 0.01})
        skill = with_demos if with_demos and chat.demos else marked if MARKER in chat.system else plain
        right = chance(chat.text) < skill
        bags, nuts = map(int, re.search(r"(\d+) bags of (\d+)", chat.user).groups())
        total = bags * nuts
        first = f"The crate holds {bags} * {nuts} = {total + (not right)} nuts."
        last = f"There are {total} - 11 = {total - 11 + (not right)} nuts left."
        if "\nGoal:" not in chat.user:
            return f"1. {first}\n2. {last}"
        if "techniques" in chat.system:
            return "Multiply: 0.9\nCount: 0.2"
        if "Goal: The crate holds" not in chat.user:
            return last if right else f"There are {total} + 11 = {total + 11} nuts left."
        return first if right else f"The crate holds {bags} + {nuts} = {bags + nuts} nuts."

    return script
