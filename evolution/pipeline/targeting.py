"""From a spec to its target."""

from evolution.checks import Checker
from evolution.memory.recall import Recall
from evolution.models.engine import Engine
from evolution.store.specs import EvolveSpec
from evolution.targets.roles import TARGETS
from evolution.targets.target import Target


def target_of(spec: EvolveSpec, engine: Engine) -> Target:
    subject = spec.subject
    if subject.kind == "code":
        from evolution.targets.code import CodeTarget

        return CodeTarget(subject, engine, Recall(engine, spec.memory, spec.settings.home), spec.settings.seed)
    return TARGETS[subject.name](spec.prompts, Checker(engine.remember))
