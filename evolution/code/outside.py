"""An outside program as the mutator. It stands where a model would, so the journal and the limits cover it too."""

import json
import os
import shlex
import shutil
from pathlib import Path
from typing import Any

from evolution.code.mirror import Mirror, content
from evolution.code.sources import Files, belongs_to_tests
from evolution.code.subject import CodeSubject
from evolution.errors import Failure, InputError
from evolution.models import process
from evolution.models.calls import Ask, Identity, Reply, Turn
from evolution.models.engine import Engine
from evolution.models.keys import Secrets
from evolution.records import canonical

PREFIX = "command:"
LONGEST_COMPLAINT = 600


def located(engine: str, mirror: Mirror) -> str:
    """The command with whole paths for what is not in the repository, since it will run in a worktree."""
    Secrets(os.environ).refuse_in(engine)
    try:
        words = shlex.split(engine.removeprefix(PREFIX))
    except ValueError as error:
        raise InputError(f"Cannot read --engine {engine}: {error}.") from None
    words = [
        str(Path(word).absolute()) if os.path.isfile(word) and not (mirror.base / word).exists() else word  # noqa: PTH113
        for word in words
    ]
    if not words or not (shutil.which(words[0]) or shutil.which(mirror.base / words[0])):
        raise InputError(f"--engine {engine} names no program that can be run.")
    return PREFIX + shlex.join(words)


def delegate(subject: CodeSubject, engine: Engine, seed: int, files: Files, feedback: str, iteration: int) -> Files:
    """A mutator, once its first three arguments are given."""
    # The run's id keeps another run from reusing the reply of a program that may have been edited since.
    orders: dict[str, Any] = {
        "run": engine.run,
        "file": subject.name,
        "files": files,
        "brief": subject.brief,
        "repro": subject.repro,
    }
    orders |= {"feedback": feedback, "iteration": iteration, "seed": seed}
    reply = engine.ask("task", Ask(turns=(Turn(role="user", content=canonical(orders)),), max_tokens=1))
    return files | dict(json.loads(reply.text))


class OutsideEngine:
    """Edits a worktree in place. The reply holds the new text of each file that it changed."""

    def __init__(self, command: str, mirror: Mirror, timeout: float) -> None:
        self.identity = Identity(name=command, address="outside engine")
        self._words, self._mirror, self._timeout = shlex.split(command.removeprefix(PREFIX)), mirror, timeout

    def price(self, input_tokens: int, output_tokens: int) -> None:
        return None

    def answer(self, ask: Ask) -> Reply:
        orders, name = ask.turns[0].content, self.identity.name
        files = json.loads(orders)["files"]
        variables = {key: value for key, value in os.environ.items() if not key.startswith("GIT_") and key != "PWD"}
        with self._mirror.worktree(files) as root:
            try:
                done = process.run(self._words, timeout=self._timeout, stdin=orders.encode(), env=variables, cwd=root)
            except OSError as error:
                raise Failure(f"Cannot start {name}: {error}.") from None
            if done.passed == "time":
                raise Failure(f"{name} did not end within {self._timeout:g} seconds. Raise --timeout.")
            if done.status:
                said = (
                    Secrets(os.environ)
                    .redact((done.err or done.out).decode(errors="replace"))
                    .strip()[-LONGEST_COMPLAINT:]
                )
                raise Failure(f"{name} ended with status {done.status}.\n{said}".strip())
            changed = self._changed(root, files)
        return Reply(text=canonical(changed), whole=True, model=name, input_tokens=0, output_tokens=0, cost=None)

    def _changed(self, root: Path, files: Files) -> Files:
        """New files are left behind as its scratch work, unless they are tests or their configuration."""
        found = (Path(folder, name).relative_to(root) for folder, _, names in os.walk(root) for name in names)
        added = [str(path) for path in found if belongs_to_tests(str(path)) and "__pycache__" not in path.parts]
        now = {path: content(root / path) for path in sorted({*self._mirror.paths, *added})}
        return {
            path: (data or b"").decode(errors="replace")
            for path, data in now.items()
            if path in files or data != content(self._mirror.base / path)
        }
