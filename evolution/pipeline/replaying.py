"""Repeat a run from its folder alone, with no model and no network, and name the first difference."""

import math
import shlex
from collections.abc import Iterator
from typing import Any

from pydantic_core import to_jsonable_python

from evolution.errors import Failure
from evolution.models.backends import Absent
from evolution.models.budget import Limits
from evolution.models.calls import Call
from evolution.models.engine import Engine
from evolution.models.journal import Journal
from evolution.pipeline.evidence import Facts, described, packages, scoring_version
from evolution.pipeline.line import run_line
from evolution.pipeline.targeting import target_of
from evolution.pipeline.watcher import Watcher
from evolution.store.manifest import Findings, Manifest
from evolution.store.runs import CALLS, FACTS, MANIFEST, PATCH, SPEC, RunFolder
from evolution.store.specs import EvolveSpec
from evolution.targets.target import Target


def replay(folder: RunFolder, target: Target | None = None) -> Manifest:
    """The run's manifest, once it has been confirmed. Raises `Failure` otherwise.

    `target` is for a user's own program, which no spec can build.
    """
    spec = folder.read(SPEC, EvolveSpec)
    if not folder.has(MANIFEST):
        resume = shlex.join(["evolve", *spec.words, "--resume", spec.id])
        raise Failure(f"Run {spec.id} has not finished. Resume it with: {resume}")
    manifest = folder.read(MANIFEST, Manifest)
    _agree(manifest, described(spec, manifest), SPEC)
    _agree(manifest, {"files": {name: folder.hash(name) for name in (SPEC, CALLS, FACTS)}}, "the folder")
    for role, model in spec.models.items():
        if role not in manifest.models or manifest.models[role].model != model:
            raise Failure(f"The {role} model differs between {MANIFEST} and {SPEC}.")
    try:
        _agree(manifest, dict(_run_again(folder, spec, target)), "the replay")
    except Failure as error:
        then, now = (
            manifest.packages | {"scoring code": manifest.scoring},
            packages() | {"scoring code": scoring_version()},
        )
        changed = [
            f"{name} was {then[name][:12]}, is {now.get(name, '')[:12]}" for name in then if then[name] != now.get(name)
        ]
        raise Failure(f"{error} Changed since the run: {'; '.join(changed) or 'no library'}.") from None
    return manifest


def _run_again(folder: RunFolder, spec: EvolveSpec, target: Target | None) -> Findings:
    def unclaimed() -> int:
        raise Failure("The replay reached the holdout, which the run did not.")

    with Journal(None) as journal:
        for call in folder.read_lines(CALLS, Call):
            if call.key != call.model.key(call.ask):
                raise Failure(f"Call {call.key[:12]} in {CALLS} does not match its key.")
            journal.add(call)
        for key, value in folder.read(FACTS, Facts).facts.items():
            journal.note(spec.id, key, value)
        backends = {role: Absent(model) for role, model in spec.models.items()}
        engine = Engine(spec.id, journal, backends, Limits(), concurrency=1)
        with engine.active():
            target = target or target_of(spec, engine)
            findings = run_line(spec, target, engine, unclaimed, Watcher())
    # A repair is applied from this file. A text is applied from its manifest, and its patch needs the repository.
    if spec.subject.kind == "code" and folder.has(PATCH):
        gated = target.patch(findings.candidate) if findings.verdict == "promote" else None
        if not gated or (folder.path / PATCH).read_bytes() != gated.encode():
            raise Failure(f"{PATCH} is not a change that passed the gate. Do not apply it.")
    return findings


def _agree(manifest: Manifest, found: dict[str, Any], where: str) -> None:
    for name, value in found.items():
        for path, recorded, actual in _differences(name, *to_jsonable_python([getattr(manifest, name), value])):
            raise Failure(
                f"First difference: {path} is {recorded!r:.200} in {MANIFEST}, but {actual!r:.200} in {where}."
            )


def _differences(path: str, recorded: Any, actual: Any) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(recorded, list) and isinstance(actual, list):
        recorded, actual = dict(enumerate(recorded)), dict(enumerate(actual))
    if isinstance(recorded, dict) and isinstance(actual, dict):
        for key in recorded | actual:
            yield from _differences(f"{path}/{key}", recorded.get(key), actual.get(key))
    elif isinstance(recorded, float) and isinstance(actual, float):
        # Another processor may round the last digits of a logarithm another way.
        if not math.isclose(recorded, actual, rel_tol=1e-9, abs_tol=1e-9):
            yield path, recorded, actual
    elif recorded != actual:
        yield path, recorded, actual
