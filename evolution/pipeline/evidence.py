"""Write a finished run's evidence: its calls, its facts, and the manifest that binds them."""

import platform
import subprocess
from datetime import UTC, datetime
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from evolution.models.engine import Engine
from evolution.records import Record, digest
from evolution.store.manifest import Commit, Findings, Manifest, ModelUse, Sampling
from evolution.store.runs import CALLS, FACTS, MANIFEST, SPEC, RunFolder
from evolution.store.specs import EvolveSpec

_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = ("prompt-evolution", "dspy", "gepa", "optuna", "litellm", "numpy", "sympy", "pint", "xllamacpp")


class Facts(Record):
    facts: dict[str, str]


def seal(folder: RunFolder, spec: EvolveSpec, findings: Findings, engine: Engine) -> Manifest:
    """The manifest is written last, so a run that has one is whole."""
    journal = engine.journal
    folder.write_lines(CALLS, journal.calls(spec.id))
    folder.write(FACTS, Facts(facts=journal.facts(spec.id)))
    manifest = Manifest(
        **dict(findings),
        **described(spec, findings),
        files={name: folder.hash(name) for name in (SPEC, CALLS, FACTS)},
        models={role: _model_use(engine, role) for role in spec.models},
        scoring=scoring_version(),
        packages=packages(),
        git={
            "package": _commit(_PACKAGE.parent) if (_PACKAGE.parent / ".git").exists() else None,
            "folder": _commit(Path()),
        },
        usage=journal.usage(spec.id),
        finished=datetime.now(UTC),
    )
    folder.write(MANIFEST, manifest)
    return manifest


def described(spec: EvolveSpec, findings: Findings) -> dict[str, Any]:
    """The fields of a manifest that follow from the spec and the findings."""
    settings = spec.settings
    splits = {name: digest(getattr(spec.draw, name)) for name in ("train", "validation", "holdout")}
    prompts = {"baseline": findings.baseline.hash, "candidate": findings.candidate.hash}
    return {
        "run": spec.id,
        "kind": spec.subject.kind,
        "name": spec.subject.name,
        "domain": settings.domain,
        "seed": settings.seed,
        "plan": spec.plan,
        "margins": spec.margins,
        "limits": settings.limits,
        "memory": spec.memory,
        "hashes": prompts | splits,
        "started": spec.created,
    }


def packages() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}


@cache
def scoring_version() -> str:
    """A hash of the code that turns replies into scores."""
    files = sorted(path for folder in ("checks", "targets") for path in (_PACKAGE / folder).rglob("*.py"))
    return digest([path.read_text("utf-8") for path in files])


def _model_use(engine: Engine, role: str) -> ModelUse:
    reported, sampling, probes, omitted = set(), set(), set(), set[str]()
    for call in engine.journal.calls(engine.run, role):
        reported.add(call.reply.model)
        probes.add(call.reply.probe)
        omitted.update(call.reply.omitted)
        sampling.add((call.ask.temperature, call.ask.max_tokens))
    return ModelUse(
        model=engine.backends[role].identity,
        reported=tuple(sorted(reported - {""})),
        probe=min(filter(None, probes), key=lambda probe: probe.time, default=None),
        omitted=tuple(sorted(omitted)),
        sampling=tuple(Sampling(temperature=heat, max_tokens=room) for heat, room in sorted(sampling)),
        usage=engine.journal.usage(engine.run, role),
    )


def _commit(folder: Path) -> Commit | None:
    """None outside a repository, or where there is no git."""
    git = partial(subprocess.run, cwd=folder, capture_output=True, text=True, errors="replace", timeout=30)
    status = ["status", "--porcelain=v2", "--branch", "-uno", "--ignore-submodules=dirty"]
    try:
        # `git status` would otherwise run whatever programs the repository's configuration names.
        filters = git(["git", "config", "--name-only", "--get-regexp", r"^filter\."]).stdout.splitlines()
        off = [word for name in ("core.fsmonitor", *filters) for word in ("-c", f"{name}=")]
        lines = git(["git", *off, "--no-optional-locks", *status], check=True).stdout.splitlines()
    except (OSError, subprocess.SubprocessError):
        return None
    return Commit(sha=lines[0].split()[-1], dirty=any(not line.startswith("#") for line in lines))
