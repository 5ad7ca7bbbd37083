"""Evolve prompts cheaply, and promote them only on evidence that anyone can replay."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evolution.checks import same_answer
    from evolution.errors import EvolutionError
    from evolution.gate.sequential import Decision, compare
    from evolution.optimize.racing import Race, race
    from evolution.pipeline.evolving import Evolution, evolve
    from evolution.pipeline.programs import evolve_program, replay_program
    from evolution.pipeline.repairing import repair
    from evolution.pipeline.solving import solve
    from evolution.store.results import Solved

__all__ = [
    "Decision",
    "Evolution",
    "EvolutionError",
    "Race",
    "Solved",
    "compare",
    "evolve",
    "evolve_program",
    "race",
    "repair",
    "replay_program",
    "same_answer",
    "solve",
]

# Each name is imported on first use, so that a program that only compares scores never loads DSPy.
_HOMES = {
    "checks": ("same_answer",),
    "errors": ("EvolutionError",),
    "gate.sequential": ("Decision", "compare"),
    "optimize.racing": ("Race", "race"),
    "pipeline.evolving": ("Evolution", "evolve"),
    "pipeline.repairing": ("repair",),
    "pipeline.programs": ("evolve_program", "replay_program"),
    "pipeline.solving": ("solve",),
    "store.results": ("Solved",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"evolution.{module}"), name)
    raise AttributeError(f"module 'evolution' has no attribute {name!r}")
