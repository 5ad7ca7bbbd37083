"""One sitting of a run: its settings, its models, its folder, and an engine on the home's journal."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Generic, TypeVar

from evolution.errors import EvolutionError, Failure, InputError, ModelChanged
from evolution.memory.lessons import Snapshot
from evolution.memory.recall import freeze
from evolution.memory.reranker import reranker_prompts
from evolution.models.budget import Limits
from evolution.models.calls import Backend, Identity
from evolution.models.engine import Engine
from evolution.models.events import EventLog
from evolution.models.journal import Journal
from evolution.pipeline.watcher import Watcher
from evolution.prompts import PromptSet
from evolution.prover.roles import ROLES, Role, baseline, model_role
from evolution.settings import Settings
from evolution.store.manifest import Manifest, role_of
from evolution.store.registry import Registry
from evolution.store.runs import MANIFEST, SPEC, RunFolder
from evolution.store.specs import EvolveSpec, Spec

S = TypeVar("S", bound=Spec)

_FREE_TO_CHANGE = {"concurrency", "timeout", "ray", "home", *Limits.model_fields}


class Sitting(Generic[S]):
    """`earlier` is the spec of the run that is being resumed. Nothing is written until `run`."""

    def __init__(self, kind: type[S], given: Mapping[str, Any], resume: str | None) -> None:
        self._reflects = issubclass(kind, EvolveSpec)
        self.settings = Settings.load(**given)
        self.home = self.settings.home
        self.folder = RunFolder.find(self.home, resume) if resume else RunFolder.new(self.home)
        self.earlier = self.folder.read(SPEC, kind) if resume else None
        if self.earlier:
            if not self.folder.path.parent.samefile(self.home / "runs"):
                raise InputError(f"{resume} can be resumed only in the home that holds its journal. Give --home.")
            self.settings = _carried(self.earlier.settings, self.settings, given)

    @cached_property
    def backends(self) -> dict[str, Backend]:
        return self.settings.connect(reflection=self._reflects)

    @property
    def models(self) -> dict[str, Identity]:
        return {role: backend.identity for role, backend in self.backends.items()}

    def adopt_domain(self, rows: Sequence[Any]) -> None:
        """Unless the user has named a domain, it is the one that every row names."""
        domains = {getattr(row, "domain", None) for row in rows}
        if domains == {"physics"} and "domain" not in self.settings.model_fields_set:
            self.settings = self.settings.model_copy(update={"domain": "physics"})

    def header(self, choice: str = "active", *, connect: bool = True) -> dict[str, Any]:
        """The fields of every new spec. `choice` is `active`, `baseline`, or a run whose candidate is to be used."""
        domain, models = self.settings.domain, self.models if connect else {}
        chosen: dict[Role, tuple[PromptSet, str]] = {role: (baseline(role, domain), "baseline") for role in ROLES}
        if choice != "baseline":
            with Registry.of(self.home) as registry:
                chosen = {role: registry.prompts(role, domain, models.get(model_role(role))) for role in ROLES}
        if choice not in ("active", "baseline"):
            manifest = RunFolder.find(self.home, choice).read(MANIFEST, Manifest)
            chosen[role_of(manifest)] = manifest.candidate, f"candidate of {manifest.run}"
        return {
            "id": self.folder.path.name,
            "created": datetime.now(UTC),
            "settings": self.settings,
            "models": models,
            "prompts": {role: prompts for role, (prompts, _) in chosen.items()},
            "sources": {role: source for role, (_, source) in chosen.items()},
        }

    def snapshot(self) -> Snapshot | None:
        """The home's lessons as they are now, for the spec of a run that recalls them."""
        if self.settings.rerank and not self.settings.memory:
            raise InputError("--rerank orders the lessons that memory finds. Give --memory too.")
        reranker = reranker_prompts(self.settings.reranker) if self.settings.rerank else None
        return freeze(self.home, reranker) if self.settings.memory else None

    def resumed(self, **asked: Any) -> S | None:
        """The earlier spec with this sitting's limits, provided that nothing else asked for differs from it."""
        if self.earlier is None:
            return None
        for name, value in asked.items():
            if value is not None and value != getattr(self.earlier, name):
                raise _differs(name)
        for role, model in self.models.items():
            if model != self.earlier.models[role]:
                raise _differs(f"{role} model")
        return self.earlier.model_copy(update={"settings": self.settings})

    @contextmanager
    def engine(self) -> Iterator[Engine]:
        """What it spends counts towards the run's limits, even before the run has a spec."""
        with Journal.of(self.home, create=True) as journal:
            engine = Engine(self.folder.path.name, journal, self.backends, self.settings.limits, self.settings.workers)
            engine.cluster = self.settings.ray
            yield engine

    @contextmanager
    def run(self, spec: S, watcher: Watcher, most_calls: int | None = None) -> Iterator[Engine]:
        try:
            with self.engine() as engine, self.folder.locked():
                self.folder.write(SPEC, spec)
                engine.event = EventLog(self.folder.path, watcher.notice)
                engine.reopen("limit")
                watcher.started(spec.id, engine.budget, most_calls)
                with engine.active():
                    yield engine
        except (EvolutionError, KeyboardInterrupt, OSError) as error:
            failure = Failure(f"Cannot write to {self.home}: {error}.") if isinstance(error, OSError) else error
            if self.folder.has(SPEC) and not isinstance(error, InputError | ModelChanged):
                failure.add_note(f"Resume with: {self.resume_command(spec)}")
            raise failure from failure.__cause__

    def resume_command(self, spec: S, items: int | None = None) -> str:
        if not isinstance(spec, EvolveSpec):
            return self.command(spec.command, "--resume", spec.id)
        if spec.subject.kind != "program":
            return self.command(*spec.words, "--resume", spec.id) + (f" --items {items}" if items else "")
        options = {"name": spec.subject.name, "resume": spec.id, "home": str(self.home), "items": items}
        given = ", ".join(f"{name}={value!r}" for name, value in options.items() if value)
        return f"evolve_program(program, examples, metric, {given})"

    def command(self, *words: str) -> str:
        """A command for the user to paste, which finds this home."""
        return shlex.join(["evolve", *words, "--home", str(self.home)])


def _carried(earlier: Settings, now: Settings, given: Mapping[str, Any]) -> Settings:
    """A resumed run keeps its settings. Only its pace can change, and its limits can grow."""
    changes = {name: getattr(now, name) for name, value in given.items() if value is not None}
    for name, value in changes.items():
        before = getattr(earlier, name)
        if name not in _FREE_TO_CHANGE and value != before:
            raise _differs(f"--{name.replace('_', '-')}")
        if name in Limits.model_fields and (before is None or value < before):
            raise InputError(f"A resumed run cannot have a smaller --{name.replace('_', '-')} than it began with.")
    for name, limit in now.limits:
        if limit is not None and (before := getattr(earlier, name)) is not None:
            changes[name] = max(limit, before)
    return earlier.model_copy(update=changes | {"home": now.home, "commands": now.commands, "ray": now.ray})


def _differs(what: str) -> InputError:
    return InputError(f"The run began with another {what}. Resume it as it was, or start a new run.")
