"""Prepare the evolution of a repository's skill, tool description or prompt section."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from evolution.data.chats import is_chat_log, read_chats
from evolution.errors import InputError
from evolution.models.backends import LOCAL_WINDOW
from evolution.models.calls import Tool
from evolution.optimize.objective import Task
from evolution.pipeline.preparing import Job, Preparation, Prepared
from evolution.pipeline.sitting import Sitting
from evolution.pipeline.targeting import text_target
from evolution.pipeline.watcher import Watcher
from evolution.pipeline.writing import WRITING_SHARE, CaseFile
from evolution.records import digest
from evolution.repo.finding import find
from evolution.repo.text import MAIN_PART, Kind, Text, named
from evolution.settings import Settings
from evolution.store.specs import EvolveSpec, Source
from evolution.targets.subjects import Draw
from evolution.targets.texts.subject import TRAITS, Metric, TextSubject, parameter_name
from evolution.targets.texts.tool import ToolTarget, nearest_first

MENU = {True: 6, False: 16}
"""How many tools are on offer, to a local model and to any other."""

_ONLY_FOR = {"logs": "skill", "traits": "section", "parameter": "tool", "menu": "tool", "replay": "tool"}
_TYPICAL = Task(id="", problem="", inputs={"request": " " * 150}, reference="")
_FITS_LOCALLY = 5 * LOCAL_WINDOW // 2
"""The characters that a local model's window holds, beside a request and its reply."""


@dataclass(frozen=True)
class TextJob(Job):
    kind: Kind = "skill"
    repo: str | Path | None = None
    metric: Metric | None = None
    traits: Sequence[str] | None = None
    logs: Sequence[str | Path] | None = None
    parameter: str | None = None
    menu: int | None = None
    replay: str | Path | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for option, kind in _ONLY_FOR.items():
            if getattr(self, option) and kind != self.kind:
                raise InputError(f"`{option}` is for a {kind}, not a {self.kind}. Leave it out.")
        for option in ("logs", "traits"):
            if isinstance(getattr(self, option), str | Path):
                raise InputError(f"`{option}` takes a list. Put its value in one.")
        if self.logs and self.resume:
            raise InputError("A resumed run keeps its cases. Leave out --logs, or start a new run.")
        if self.metric not in (None, *get_args(Metric)):
            raise InputError(f"There is no metric {self.metric!r}. Choose one of: {', '.join(get_args(Metric))}.")
        if self.menu is not None and self.menu < 2:
            raise InputError("--menu must be 2 or more.")
        if self.logs and self.data:
            raise InputError(
                "--logs makes cases where there are none, so it does not go with --data. Give one of them."
            )


def prepare_text(job: TextJob, sitting: Sitting[EvolveSpec], watcher: Watcher) -> Prepared:
    """With no data, a model writes it first, within the run's limits."""
    settings, earlier = sitting.settings, sitting.earlier
    subject = _as_before(job, earlier) if earlier else _subject(job, settings)
    target = text_target(subject, settings)
    steps, written = Preparation(job, sitting, subject, target), CaseFile(sitting, subject, target, watcher)
    if earlier:
        if job.items and not (job.data or job.dry_run) and earlier.source.written:
            sitting.resumed()  # Another model is refused before it is paid.
            written.fill(earlier.plan.model_copy(update={"items": job.items}), ())
        return steps.resumed(earlier)
    if settings.local and (size := len(subject.original) + target.overhead()) > _FITS_LOCALLY:
        raise InputError(
            f"A request would hold {size:,} characters, and a local model's window about {_FITS_LOCALLY:,}. "
            f"Name another --model{', or a smaller --menu' if subject.menu else ''}."
        )
    recorded = _recorded(Path(job.replay), target) if job.replay and isinstance(target, ToolTarget) else None
    source, share = job.source(Source(path=str(written.path), written=True)), 1.0
    if not job.data:
        logged = [case for path in job.logs or () for case in read_chats(Path(path))]
        plan, price = steps.plan([_TYPICAL], 1 - WRITING_SHARE)
        if (job.items or logged or not written.path.exists()) and (calls := written.calls(plan, logged)):
            if job.dry_run:
                return Prepared(steps.spec(source, plan, Draw()), target, price, calls)
            written.fill(plan, logged)
            share -= WRITING_SHARE
    deck = steps.deck(source, steps.rows(source))
    plan, price = steps.plan(deck.sample(), share)
    draw, size = deck.draw(plan), plan.rounds // target.rounds
    if isinstance(target, ToolTarget) and not target.can_show_theft(draw):
        raise InputError(
            f"{source.path} gives the holdout no request for another tool, so nothing could show whether "
            f"{subject.name} takes them. Add requests for its neighbours, such as {subject.tools[0].name}."
        )
    if recorded:
        draw.rounds["replay"] = tuple(sorted(recorded, key=lambda task: digest(settings.seed, task.id))[:size])
    elif job.data and subject.kind == "tool":
        draw.rounds["replay"] = deck.beside_holdout(size)
    return Prepared(steps.spec(source, plan, draw), target, price)


def _whole(path: str | Path | None) -> str | None:
    return str(Path(path).expanduser().resolve()) if path else None


def _subject(job: TextJob, settings: Settings) -> TextSubject:
    root = Path(job.repo or ".").expanduser().resolve()
    texts = find(root)
    text = named(texts, job.kind, job.name)
    part = _parameter(text, job.parameter) if job.parameter else MAIN_PART[job.kind]
    # One text has one name, and so one file of cases, however it was asked for.
    name = text.name if sum((t.kind, t.name) == (text.kind, text.name) for t in texts) == 1 else job.name
    own: dict[str, Any] = {"metric": job.metric or "judge"}
    if job.kind == "section":
        own["traits"] = (*TRAITS, *(job.traits or ()))
    if job.kind == "tool":
        tools = {
            t.name: Tool(name=t.name, description=t.text, parameters=t.parameters or {})
            for t in (*texts, text)  # Of namesakes, the one that evolves.
            if t.kind == "tool"
        }
        if len(tools) < 2:
            raise InputError(f"{job.name} is the only tool in {root}, so there is no choice to get right.")
        order = list(tools)
        others = nearest_first(tools.pop(text.name), list(tools.values()))
        offered = {text.name, *(tool.name for tool in others[: (job.menu or MENU[settings.local]) - 1])}
        own |= {"tools": others, "menu": tuple(tool for tool in order if tool in offered), "replay": _whole(job.replay)}
    return TextSubject(kind=job.kind, name=name, repo=str(root), text=text, part=part, **own)


def _parameter(text: Text, name: str) -> str:
    parts = {parameter_name(part): part for part in text.parts if parameter_name(part)}
    if name not in parts:
        advice = f"Give one of: {', '.join(parts)}" if parts else "Leave out --parameter"
        raise InputError(f"{text.name} has no parameter {name} with a description that can be edited. {advice}.")
    return parts[name]


def _as_before(job: TextJob, earlier: EvolveSpec) -> TextSubject:
    subject = earlier.subject
    if not isinstance(subject, TextSubject) or subject.kind != job.kind or not subject.text.answers_to(job.name):
        raise InputError(f"Run {earlier.id} evolves the {subject.kind} {subject.name}. Resume it as that.")
    asked = vars(job) | {"repo": _whole(job.repo), "replay": _whole(job.replay), "traits": list(job.traits or ())}
    asked["menu"] = min(job.menu or 0, len(subject.tools) + 1)
    if changed := [option for option, value in subject.options.items() if asked[option] and asked[option] != value]:
        raise InputError(f"The run began with another --{changed[0]}. Resume it as it was, or start a new run.")
    return subject


def _recorded(path: Path, target: ToolTarget) -> list[Task]:
    """A log may be older than the tools, so requests that went to one that is gone are left out."""
    if not is_chat_log(path):
        cases = target.read(path, None)
    elif not (cases := [case for case in read_chats(path) if case.tool in target.names]):
        raise InputError(f"{path}: no request in it went to a tool of the repository. Give a log with its tool calls.")
    return [target.task(case.model_copy(update={"id": f"recorded-{case.id}"})) for case in cases]
