"""A candidate changed by hand, and its way back through the gate as a new run."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml
from pydantic import ValidationError

from evolution.errors import InputError
from evolution.files import write_text
from evolution.models.backends import EMBEDDED
from evolution.models.journal import Journal
from evolution.pipeline.watcher import Watcher
from evolution.prompts import Prompt, PromptSet
from evolution.records import Record, first_fault
from evolution.store.manifest import Manifest
from evolution.store.runs import SPEC, RunFolder
from evolution.store.specs import EvolveSpec
from evolution.targets.texts.subject import TextSubject

if TYPE_CHECKING:
    from evolution.pipeline.evolving import Evolution
    from evolution.pipeline.planning import Forecast

DRAFT = "draft.json"


class Draft(Record):
    texts: dict[str, str]


class Edit:
    """`texts` holds each predictor's instructions, and its demos as YAML. They are kept under the home's `edits`."""

    def __init__(self, home: Path, folder: RunFolder, manifest: Manifest) -> None:
        self._home, self._manifest, self._spec = home, manifest, folder.read(SPEC, EvolveSpec)
        self.model = manifest.gated_on.name
        if manifest.kind in ("code", "program"):
            raise InputError(f"A {manifest.kind} candidate cannot be gated from here. Edit it where it lives.")
        with Journal.of(home) as journal:
            ours = folder.path.resolve().parent == (home / "runs").resolve() and bool(journal.facts(manifest.run))
        if not ours and any(v not in (None, EMBEDDED) for name, v in self._spec.settings if name.endswith("model")):
            # Its settings could send the user's key to any server, or name any command.
            raise InputError(f"Run {manifest.run} names models of another home. Review it with its own --home.")
        self.folder = RunFolder(home / "edits" / folder.path.resolve().name)
        self.original = _texts(manifest.candidate)
        self._saved = self.folder.read(DRAFT, Draft).texts if self.folder.has(DRAFT) else self.original
        self.texts = {name: self._saved.get(name, text) for name, text in self.original.items()}

    def save(self) -> None:
        """The texts as they were typed, whether or not they make a candidate."""
        if (texts := dict(self.texts)) != self._saved:
            self.folder.write(DRAFT, Draft(texts=texts))
            self._saved = texts

    def export(self) -> Path:
        """The candidate as a file that `--candidate` reads."""
        predictors = self._manifest.candidate.predictors
        candidate = PromptSet(predictors={name: self._prompt(name, was) for name, was in predictors.items()})
        if candidate == self._manifest.candidate:
            raise InputError("Nothing has changed, and this candidate has been through the gate. Edit it first.")
        state = {
            name: {"signature": {"instructions": p.instructions}, **p.model_dump(exclude={"instructions"})}
            for name, p in candidate.predictors.items()
        }
        path = self.folder.path / f"{candidate.hash[:12]}.json"
        write_text(path, json.dumps(state, indent=1, ensure_ascii=False) + "\n")
        return path

    def forecast(self, candidate: Path) -> "Forecast":
        from evolution.pipeline.evolving import forecast

        return forecast(self._manifest.name, **self._options(candidate))

    def gate(self, candidate: Path, watcher: Watcher) -> "Evolution":
        """Items that have been shown are left out, as in any run. Promotion stays the reviewer's decision."""
        from evolution.pipeline.evolving import evolve

        return evolve(self._manifest.name, watcher=watcher, **self._options(candidate))

    def _options(self, candidate: Path) -> dict[str, Any]:
        settings, source, plan = self._spec.settings, self._spec.source, self._spec.plan
        data = {"data": source.path, "columns": source.columns, "fresh": source.fresh}
        job: dict[str, Any] = {"candidate": candidate, "items": plan.items, "effort": plan.effort, "promote": False}
        if isinstance(subject := self._spec.subject, TextSubject):
            job |= subject.options
            data["data"] = None if source.written else source.path
        return dict(settings) | data | job | {"home": self._home, "ray": None}

    def _prompt(self, name: str, was: Prompt) -> Prompt:
        if not self.texts[name].strip():
            raise InputError(f"The text of {name} is empty. Write some.")
        try:
            demos = yaml.load(self.texts.get(_demos(name), ""), yaml.BaseLoader) or ()
            return Prompt.model_validate(dict(was) | {"instructions": self.texts[name], "demos": demos})
        except (yaml.YAMLError, ValidationError) as error:
            cause = first_fault(error) if isinstance(error, ValidationError) else error
            raise InputError(f"Cannot read {_demos(name)}: {cause}. Write a YAML list of `field: text`.") from None


def _texts(prompts: PromptSet) -> dict[str, str]:
    texts = {}
    for name, prompt in prompts.predictors.items():
        texts[name] = prompt.instructions
        if prompt.demos:
            texts[_demos(name)] = yaml.safe_dump(list(prompt.demos), allow_unicode=True, sort_keys=False, width=10**6)
    return texts


def _demos(predictor: str) -> str:
    return f"{predictor} demos"
