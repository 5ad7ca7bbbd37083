"""The file in which model-written cases are kept, for their owner to edit and for later runs to read."""

import json
import math
import re
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from evolution.data.cases import Case
from evolution.errors import Failure
from evolution.files import write_text
from evolution.pipeline.sitting import Sitting
from evolution.pipeline.watcher import Watcher
from evolution.records import digest
from evolution.store.specs import EvolveSpec, Plan
from evolution.targets.target import Target
from evolution.targets.texts.subject import TextSubject
from evolution.targets.texts.synthesis import BATCH, Writer

WRITING_SHARE = 0.2
"""Of the limits."""
FEWEST_CASES = 24


class CaseFile:
    def __init__(self, sitting: Sitting[EvolveSpec], subject: TextSubject, target: Target, watcher: Watcher) -> None:
        self._sitting, self._subject, self._target, self._watcher = sitting, subject, target, watcher
        name, owner = re.sub(r"[^\w.]+", "-", subject.name)[-80:], digest(subject.repo, subject.name)[:8]
        self.path = (sitting.home / "data" / f"{subject.kind}-{name}-{owner}.jsonl").resolve()

    def calls(self, plan: Plan, logged: Sequence[Case]) -> int:
        """About how many it would take to fill the file."""
        return math.ceil(self._missing(plan, self._known()) / BATCH) + min(len(logged), self._wanted(plan))

    def fill(self, plan: Plan, logged: Sequence[Case]) -> None:
        """Add cases until the plan has enough. What the file holds stays as it is."""
        settings, watcher = self._sitting.settings, self._watcher
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_suffix(".lock")), self._sitting.engine() as engine:
            known = self._known()
            watcher.started(engine.run, engine.budget, None)
            watcher.stage(f"writing cases to {self.path}")
            most = math.inf if settings.max_calls is None else settings.max_calls * WRITING_SHARE
            writer = Writer(self._subject, engine, known, room=2 * settings.window)
            with engine.active():
                writer.from_logs(logged, int(min(self._wanted(plan), most / 2)))
                from_logs = len(writer.cases)
                writer.invent(self._missing(plan, known))
            model = engine.backends["reflection"].identity.name
            if len(known) + len(writer.cases) < FEWEST_CASES:
                raise Failure(
                    f"{model} wrote only {len(writer.cases)} usable cases. Give --data, or name a --reflection-model."
                )
            lines = self.path.read_text("utf-8-sig").rstrip().split("\n") if known else []
            for place, case in enumerate(writer.cases):
                origin = "chat log, with a model-written rubric" if place < from_logs else "model-written"
                expected = {"tool": case.tool} if case.tool else {"rubric": case.rubric}
                row = {"request": case.problem, **expected, "origin": origin, "model": model}
                lines.append(json.dumps(row, ensure_ascii=False))
            write_text(self.path, "\n".join(lines) + "\n")

    def _known(self) -> Sequence[Case]:
        return self._target.read(Path(self.path), None) if self.path.exists() else ()

    def _wanted(self, plan: Plan) -> int:
        """Half of them fall to the holdout, which must also feed the canary."""
        return max(2 * (plan.items + plan.rounds // self._target.rounds), 2 * FEWEST_CASES)

    def _missing(self, plan: Plan, known: Sequence[Case]) -> int:
        return max(self._wanted(plan) - len(known), 0)
