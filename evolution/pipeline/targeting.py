"""From a spec to its target."""

from typing import TYPE_CHECKING

from evolution.checks import Checker
from evolution.checks.isolated.worker import Remember
from evolution.errors import InputError
from evolution.memory.recall import Recall
from evolution.models.engine import Engine
from evolution.settings import Settings
from evolution.store.specs import EvolveSpec
from evolution.targets.roles import TARGETS
from evolution.targets.target import Target
from evolution.targets.texts.subject import TextSubject

if TYPE_CHECKING:
    from evolution.targets.texts.target import TextTarget


def target_of(spec: EvolveSpec, engine: Engine) -> Target:
    subject = spec.subject
    if subject.kind == "role":
        return TARGETS[subject.name](spec.prompts, Checker(engine.remember))
    if subject.kind == "code":
        from evolution.targets.code import CodeTarget

        return CodeTarget(subject, engine, Recall(engine, spec.memory, spec.settings.home), spec.settings.seed)
    if subject.kind == "program":
        raise InputError(f"Run {spec.id} needs the program that it evolved. Use evolution.replay_program in Python.")
    return text_target(subject, spec.settings, engine.remember)


def text_target(
    subject: TextSubject, settings: Settings, remember: Remember = lambda _, compute: compute()
) -> "TextTarget":
    from evolution.targets.texts.behaviour import WHOLE_REPLY_TOKENS, SectionTarget, SkillTarget
    from evolution.targets.texts.tool import ToolTarget

    kinds: dict[str, type[TextTarget]] = {"skill": SkillTarget, "tool": ToolTarget, "section": SectionTarget}
    target = kinds[subject.kind](subject, getattr(settings.gate, subject.kind), remember)
    if target.judged and not settings.local:
        target.reply_tokens = WHOLE_REPLY_TOKENS
    return target
