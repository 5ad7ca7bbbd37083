"""Everything that touches the repository's files. Each answer is journalled, so a replay needs none of them."""

import json
import re
import shutil
from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from ruff import find_ruff_bin

from evolution.code.mirror import Mirror, current
from evolution.code.sources import Files
from evolution.code.subject import CodeSubject
from evolution.code.testing import Request, Results, run_tests, run_tests_elsewhere
from evolution.errors import Failure, InputError
from evolution.models import cluster, process
from evolution.models.engine import Engine
from evolution.records import canonical

_RUFF = ("check", "--no-cache", "--no-fix", "--no-fix-only", "--no-force-exclude", "--ignore-noqa", "--exit-zero")


class Lab:
    def __init__(self, subject: CodeSubject, engine: Engine) -> None:
        self.subject, self._engine, self._mirror = subject, engine, current.get()
        self._findings, self._packed = cache(self._lint), cache(Mirror.packed)

    def ask(self, question: object, answer: Callable[[Mirror], str]) -> str:
        def compute() -> str:
            if self._mirror is None:
                raise Failure(f"The replay needs a result that the run did not record: {question!r:.200}")
            return answer(self._mirror)

        return self._engine.remember(canonical(question), compute)

    def repro(self, files: Files, number: int = 0) -> Results:
        return self._test(files, (self.subject.repro,), "", number)

    def suite(self, files: Files, number: int = 0) -> Results:
        return self._test(files, self.subject.suite, self.subject.repro, number)

    def new_findings(self, path: str, text: str) -> list[str]:
        """What ruff finds in this text beyond what it found in the original. A `noqa` hides nothing."""
        return list((self._findings(path, text) - self._findings(path, self.subject.files[path])).elements())

    def _test(self, files: Files, targets: tuple[str, ...], without: str, number: int) -> Results:
        subject = self.subject
        asked: dict[str, Any] = {"files": files, "targets": targets, "without": without, "number": number}

        def run(mirror: Mirror) -> str:
            request = Request(mirror=mirror, repo=subject.repo, sandbox=subject.sandbox, **asked)
            if address := self._engine.cluster:
                return cluster.offload(address, run_tests_elsewhere, request, self._packed(mirror)).model_dump_json()
            return run_tests(request).model_dump_json()

        return Results.model_validate_json(self.ask(["tests", asked], run))

    def _lint(self, path: str, text: str) -> Counter[str]:
        def run(mirror: Mirror) -> str:
            ruff = shutil.which("ruff", path=Path(self.subject.sandbox.python).parent) or find_ruff_bin()
            command = [ruff, *_RUFF, "--output-format=json", f"--stdin-filename={path}"]
            seconds, variables = self.subject.sandbox.seconds, {"HOME": str(mirror.folder)}
            done = process.run(command, timeout=seconds, stdin=text.encode(), env=variables, cwd=mirror.base)
            if done.status:
                cause = done.err.decode(errors="replace").replace(f"{mirror.base}/", "").strip()
                remedy = "Mend the repository's ruff settings, or install its version of ruff beside its Python."
                raise InputError(f"Ruff cannot check {path}. {remedy} It says: {cause}")
            # Numbers are left out, since a message may name a line that has only moved.
            return json.dumps(
                [f"{row['code']} {re.sub(r'[0-9]+', 'N', row['message'])}" for row in json.loads(done.out)]
            )

        return Counter(json.loads(self.ask(["ruff", path, text], run)))
