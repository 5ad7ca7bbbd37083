"""`evolve code`: from what the user asked for to a patch that a person can review."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from difflib import ndiff
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from evolution.code import outside
from evolution.code.functions import functions
from evolution.code.mirror import Mirror, mirrored, uncommitted
from evolution.code.population import as_files
from evolution.code.sandbox import find_python, furnished
from evolution.code.sources import editable, within
from evolution.code.subject import CodeSubject, Mode, Sandbox
from evolution.errors import InputError
from evolution.excerpts import CHARACTERS_PER_TOKEN
from evolution.memory.lessons import Lesson
from evolution.memory.upkeep import learn
from evolution.models.backends import LOCAL_WINDOW
from evolution.pipeline.evolving import Evolution, conduct
from evolution.pipeline.sitting import Sitting
from evolution.pipeline.watcher import Watcher
from evolution.records import Record, first_fault
from evolution.store.manifest import Manifest
from evolution.store.specs import EvolveSpec, Plan

WIDEST_WINDOW = 40_000
"""In tokens. The agent's history is compacted to this even for a model that could read more, to keep steps cheap."""
REQUEST_SHARE = 0.6


@dataclass(frozen=True)
class Job:
    """The options of `evolve code` that are not settings. None leaves one at its default, or as the run had it."""

    file: str | Path
    repo: str | Path | None = None
    bug_brief: str | None = None
    repro: str | None = None
    pytest_target: Sequence[str] | str | None = None
    also: Sequence[str] | str | None = None
    engine: str | None = None
    iterations: int | None = None
    steps: int | None = None
    repeats: int | None = None
    python: str | Path | None = None
    readable: Sequence[str] | str | None = None
    tool_timeout: float | None = None
    megabytes: int | None = None
    sandbox: bool | None = None
    resume: str | None = None


class Outlook(Record):
    """What a repair would use. It ends at the first candidate that passes."""

    name: str
    mode: Mode
    iterations: int
    calls: int
    python: str
    sandbox: bool
    uncommitted: tuple[str, ...]


def repair(file: str | Path, *, watcher: Watcher | None = None, **options: Any) -> Evolution:
    """Change a file until a failing test passes, gate the change, and write it as `change.patch` in the run's folder.

    The options are those of `evolve code`, with underscores: `repo`, `bug_brief`, `repro`, `model`, `home`...
    """
    with _prepared(file, options) as (sitting, subject):
        plan = Plan(effort="full", optimizer="population", calls=subject.most_calls, items=0, searches=0)
        spec = sitting.resumed() or EvolveSpec(
            **sitting.header(), memory=sitting.snapshot(), subject=subject, plan=plan
        )
        spec = spec.model_copy(update={"subject": subject, "plan": plan})
        evolution = conduct(sitting, spec, watcher or Watcher(), None)
    if spec.memory:
        _learn(sitting.home, subject, evolution.manifest)
    return evolution


def outlook(file: str | Path, **options: Any) -> Outlook:
    """What `repair` would use with these options. It runs no test and calls no model."""
    with _prepared(file, options) as (sitting, subject):
        shared = subject.model_dump(include={"name", "mode", "iterations", "uncommitted"})
        calls = min(limit for limit in (subject.most_calls, sitting.settings.max_calls) if limit is not None)
        return Outlook(**shared, calls=calls, python=subject.sandbox.python, sandbox=subject.sandbox.isolated)


@contextmanager
def _prepared(file: str | Path, options: dict[str, Any]) -> Iterator[tuple[Sitting[EvolveSpec], CodeSubject]]:
    own = {field.name for field in fields(Job)}
    job = Job(file, **{name: value for name, value in options.items() if name in own})
    sitting = Sitting(EvolveSpec, {name: value for name, value in options.items() if name not in own}, job.resume)
    earlier = sitting.earlier.subject if sitting.earlier else None
    if earlier is not None and earlier.kind != "code":
        raise InputError(f"Run {job.resume} evolved the {earlier.kind} {earlier.name}, not code.")
    repo = Path(job.repo or (earlier.repo if earlier else ".")).expanduser().resolve()
    if not repo.is_dir():
        raise InputError(f"There is no folder {repo}. Give the repository as --repo.")
    with mirrored(repo, without=sitting.home.resolve()) as mirror:
        try:
            asked, sandbox = _asked(job, repo, mirror), _asked_of_sandbox(job, repo)
            subject = _resumed(earlier, asked, sandbox) if earlier else _new(asked, sandbox, mirror, sitting)
        except ValidationError as error:
            raise InputError(f"Bad option {first_fault(error)}.") from None
        if subject.engine:
            sitting.backends = {"task": outside.OutsideEngine(subject.engine, mirror, sitting.settings.timeout)}
        yield sitting, subject


def _asked(job: Job, repo: Path, mirror: Mirror) -> dict[str, Any]:
    """The fields of the subject that this sitting's options settle."""
    name, command = within(repo, job.file, "FILE"), (job.engine or "").startswith(outside.PREFIX)
    if not command and job.engine not in (None, "agent", "one-shot"):
        raise InputError(f"There is no --engine {job.engine}. Give agent, one-shot or command:ARGV.")
    return _given(
        name=name,
        repo=str(repo),
        tree=mirror.tree,
        files={
            path: editable(mirror.base, path)
            for path in (name, *(within(repo, other, "--also") for other in _many(job.also)))
        },
        brief=job.bug_brief and job.bug_brief.strip(),
        repro=job.repro and _test(repo, mirror, job.repro, "--repro"),
        suite=tuple(_test(repo, mirror, target, "--pytest-target") for target in _many(job.pytest_target)),
        mode="command" if command else job.engine,
        engine=outside.located(job.engine, mirror) if job.engine and command else None,
        iterations=job.iterations,
        steps=job.steps,
        repeats=job.repeats,
    )


def _asked_of_sandbox(job: Job, repo: Path) -> dict[str, Any]:
    folders = [Path(folder).expanduser().absolute() for folder in _many(job.readable)]
    for folder in folders:
        if not folder.exists():
            raise InputError(f"There is no {folder}, which --readable names.")
    return _given(
        python=job.python and find_python(repo, job.python),
        readable=tuple(map(str, folders)),
        seconds=job.tool_timeout,
        megabytes=job.megabytes,
        isolated=job.sandbox,
    )


def _new(asked: dict[str, Any], sandbox: dict[str, Any], mirror: Mirror, sitting: Sitting[EvolveSpec]) -> CodeSubject:
    for field, option in (("brief", "--bug-brief TEXT, what is wrong"), ("repro", "--repro TEST, a test that fails")):
        if not asked.get(field):
            raise InputError(f"A repair needs {option}.")
    if (tests := asked["repro"].partition("::")[0]) in asked["files"]:
        raise InputError(f"{tests} holds the repro, so it may not be changed. Put the test in a file of its own.")
    repo, local = Path(asked["repo"]), sitting.settings.local
    mode, name = asked.get("mode", "one-shot" if local else "agent"), asked["name"]
    if mode == "one-shot" and not functions(asked["files"][name]):
        raise InputError(f"{name} has no function for --engine one-shot to rewrite. Give --engine agent.")
    window = min(sitting.settings.context_window or (LOCAL_WINDOW if local else WIDEST_WINDOW), WIDEST_WINDOW)
    return CodeSubject(
        **asked | {"mode": mode},
        room=round(window * REQUEST_SHARE * CHARACTERS_PER_TOKEN),
        uncommitted=uncommitted(repo, mirror),
        sandbox=furnished(Sandbox(**{"python": find_python(repo, None), **sandbox})),
    )


def _resumed(earlier: CodeSubject, asked: dict[str, Any], sandbox: dict[str, Any]) -> CodeSubject:
    """The subject as it was, with more iterations if they are asked for."""
    anew = "Start a new run; it reuses the replies that were paid for."
    if asked["tree"] != earlier.tree:
        raise InputError(f"The files in {earlier.repo} have changed since the run began. {anew}")
    iterations = max(asked.pop("iterations", 0), earlier.iterations)
    asked["files"] = earlier.files | asked["files"]
    sandbox["readable"] = tuple(dict.fromkeys((*earlier.sandbox.readable, *sandbox.get("readable", ()))))
    for record, values in ((earlier, asked), (earlier.sandbox, sandbox)):
        for name, value in values.items():
            if value != getattr(record, name):
                raise InputError(f"The run began with another value of `{name}`. {anew}")
    return earlier.model_copy(update={"iterations": iterations})


def _test(repo: Path, mirror: Mirror, test: str, option: str) -> str:
    """A test's id as pytest spells it."""
    path, colons, name = test.partition("::")
    path = within(repo, path, option)
    if not (mirror.base / path).exists():
        raise InputError(f"Git ignores {path}, so it is not used. Add it with `git add --force`.")
    return f"{'./' * path.startswith('-')}{path}{colons}{name}"


def _learn(home: Path, subject: CodeSubject, manifest: Manifest) -> None:
    if manifest.verdict == "inconclusive" or manifest.candidate == manifest.baseline:
        return
    worked, after = manifest.verdict == "promote", as_files(manifest.candidate)
    rows = [row for path, text in subject.files.items() for row in ndiff(text.splitlines(), after[path].splitlines())]
    old, new = ("; ".join(row[2:].strip() for row in rows if row[0] == mark) for mark in "-+")
    technique = f"Replace `{old}` with `{new}`." if old else f"Add `{new}`."
    lesson = Lesson.of("code", subject.brief, technique, "worked" if worked else "failed", problem=subject.key)
    learn(home, manifest.run, [lesson], [(id, worked) for id in manifest.optimizer.lessons])


def _many(given: Sequence[str] | str | None) -> Sequence[str]:
    return [given] if isinstance(given, str | Path) else given or ()


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value not in (None, ())}
