"""Templates of every length from 2 to 12 steps: a stock that changes month by month, and nested arithmetic."""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import NamedTuple

from evolution.data.generators.templates import Template

LENGTHS = range(2, 13)
_LARGEST = 999
_SHAPES_PER_LENGTH = 4
_TRIES_PER_SHAPE = 30
_MONTHS = "January February March April May June July August September October November December"


class _Story(NamedTuple):
    place: str
    things: str
    gain: str
    loss: str


_STORIES = (
    _Story("warehouse", "crates", "trucks deliver # crates", "# crates are shipped out"),
    _Story("club", "members", "# new members join", "# members leave"),
    _Story("farm", "sheep", "the farmer buys # sheep", "the farmer sells # sheep"),
    _Story("nursery", "saplings", "# saplings are planted", "# saplings are sold"),
)


def long_templates() -> dict[str, Template]:
    """The same templates on every call: each one's shape is seeded by its name."""
    templates = {}
    for length in LENGTHS:
        for story in _STORIES:
            name = f"{story.place}_{length}"
            templates[name] = _workable(partial(_chain, story, length), Random(name))
        for shape in range(_SHAPES_PER_LENGTH):
            name = f"nested_{length}_{shape}"
            nested = _workable(partial(_nested, length), Random(name))
            # Short expressions have few shapes, and a shape under two names could fall in two splits.
            if nested not in templates.values():
                templates[name] = nested
    return templates


def _workable(shape: Callable[[Random], Template], rng: Random) -> Template:
    """Some shapes nearly always go below zero or grow too large, whatever numbers they are given."""
    while True:
        template = shape(rng)
        if any(template.draw(rng) for _ in range(_TRIES_PER_SHAPE)):
            return template


def _operations(length: int, rng: Random) -> list[str]:
    """Mostly sums and differences, so that the numbers stay small and a division seldom spoils a draw."""
    pool = ["*", "/", *"+-" * (length // 2 + 1), *"*" * (length // 7)]
    return rng.sample(pool, length)


def _chain(story: _Story, length: int, rng: Random) -> Template:
    events = {
        "+": (story.gain, "5-60"),
        "-": (story.loss, "3-45"),
        "*": (f"the number of {story.things} grows to # times what it was", "2-4"),
        "/": (f"the number of {story.things} is divided by #", "2-4"),
    }
    months = _MONTHS.split()[:length]
    sentences = [f"A {story.place} starts the year with {{x0:30-120}} {story.things}."]
    steps = []
    for n, (month, operation) in enumerate(zip(months, _operations(length, rng), strict=True), 1):
        event, numbers = events[operation]
        sentences.append(f"In {month}, {event.replace('#', f'{{a{n}:{numbers}}}')}.")
        steps.append(f"After {month} the {story.place} has {{x{n} = x{n - 1} {operation} a{n}}} {story.things}.")
    sentences.append(f"How many {story.things} does the {story.place} have at the end of {months[-1]}?")
    return Template(problem=" ".join(sentences), steps=tuple(steps), largest=_LARGEST)


def _nested(length: int, rng: Random) -> Template:
    text, value = "{x0:20-90}", "x0"
    steps = []
    operations = _operations(length, rng)
    while operations:
        operation, n = operations.pop(), len(operations)
        operand, operand_value = f"{{a{n}:{'2-60' if operation in '+-' else '2-6'}}}", f"a{n}"
        if operation in "+-" and operations and operations[-1] != "/" and rng.random() < 0.5:
            inner = operations.pop()
            left, right = ("2-12", "2-9") if inner == "*" else ("15-60", "2-30")
            operand, operand_value = f"({{a{n}:{left}}} {inner} {{b{n}:{right}}})", f"y{n}"
            steps.append(f"{{y{n} = a{n} {inner} b{n}}}")
        terms = [(text, value), (operand, operand_value)]
        if operation in "+*":
            rng.shuffle(terms)
        (left, left_value), (right, right_value) = terms
        text, value = f"({left} {operation} {right})", f"z{n}"
        steps.append(f"{{{value} = {left_value} {operation} {right_value}}}")
    return Template(problem=f"What is {text[1:-1]}?", steps=tuple(steps), largest=_LARGEST)
