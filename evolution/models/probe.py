"""Which version of a program answers. The product asks for itself, and takes no reply's word for it."""

import hashlib
import os
import re
import shutil
import threading
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from evolution.errors import Failure, InputError
from evolution.models import process
from evolution.models.backends import Command
from evolution.models.calls import Probe
from evolution.models.keys import Secrets
from evolution.records import digest

SECONDS, CHARACTERS = 15.0, 500

_LAUNCHER = re.compile(r"(python|pypy|node|nodejs|deno|bun|ruby|perl|php|java|(ba|da|z)?sh|env|uvx?|npx|pipx)[\d.]*")


class Program:
    """The file behind a command. `version` stands for its content and for what it says of itself."""

    def __init__(self, command: Command, env: Mapping[str, str]) -> None:
        argv, self._file = _worker(command.argv, env)
        self._argv, self._env = command.version or (*argv, "--version"), env
        self._lock = threading.Lock()
        self._look()
        self.version, self._first = self._version, self._probe

    def confirm(self) -> Probe:
        """The latest probe, made again if the file has changed. Raises `Failure` if it is another version now."""
        with self._lock:
            try:
                if self._stamp != _stamp(self._file):
                    self._look()
            except OSError as error:
                raise Failure(f"Cannot read {self._file}: {error.strerror}. Restore it.") from None
            if self._version != self.version:
                before, now = (p.error or p.output.strip().partition("\n")[0] for p in (self._first, self._probe))
                raise Failure(
                    f"{self._file} changed during the run (version: {before}; now: {now}), and results are not "
                    "compared across a change. Start a new run, or restore the file."
                )
            return self._probe

    def _look(self) -> None:
        self._stamp = _stamp(self._file)
        with self._file.open("rb") as file:
            content = hashlib.file_digest(file, "sha256").hexdigest()
        self._probe = probe(self._argv, self._env)
        self._version = digest(content, None if self._probe.error else self._probe.sha256)


def probe(argv: Sequence[str], env: Mapping[str, str]) -> Probe:
    """The output is the program's standard output or, if that is empty, its standard error."""
    secrets, now, started = Secrets(env), datetime.now(UTC), time.monotonic()
    try:
        done = process.run(argv, env=env, timeout=SECONDS)
    except OSError as failure:
        status, output, error = None, b"", f"cannot start: {failure.strerror}"
    else:
        status, output = None if done.passed else done.status, done.out or done.err
        error = f"killed at its {done.passed} limit" if done.passed else f"exit status {status}" if status else ""
    text = secrets.redact(output.decode(errors="replace"))
    return Probe(
        argv=tuple(map(secrets.redact, argv)),
        status=status,
        output=text[:CHARACTERS],
        cut=len(text) > CHARACTERS,
        sha256=hashlib.sha256(output).hexdigest(),
        error=error or None,
        time=now,
        seconds=time.monotonic() - started,
    )


def _worker(argv: tuple[str, ...], env: Mapping[str, str]) -> tuple[tuple[str, ...], Path]:
    """The words that start the program itself, and its file: for an interpreter, the script that it runs."""
    if (executable := shutil.which(argv[0], path=env.get("PATH"))) is None:
        raise InputError(f"There is no program {argv[0]!r} to run, and no [commands.{argv[0]}] in evolve.toml.")
    if not _LAUNCHER.fullmatch(Path(argv[0]).name):
        return argv[:1], Path(executable)
    for index, word in enumerate(argv[1:], 1):
        if argv[index - 1] in ("-m", "-c"):
            return argv[: index + 1], Path(executable)
        # Unlike `Path.is_file`, this accepts a word that is too long to be a file's name.
        if os.path.isfile(word) and not _LAUNCHER.fullmatch(Path(word).name):  # noqa: PTH113
            return argv[: index + 1], Path(word).absolute()
    return argv, Path(executable)


def _stamp(file: Path) -> tuple[int, ...]:
    stat = file.stat()
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
