"""Run a program with no shell, a time limit that also ends its children, and bounded output."""

import os
import selectors
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import psutil

MOST_BYTES = 8 << 20
_POLL_SECONDS = 0.05

Limit = Literal["time", "output"]


@dataclass(frozen=True)
class Finished:
    status: int
    """Negative if a signal ended the program."""
    out: bytes
    err: bytes
    passed: Limit | None
    """The limit at which the program was killed."""


def run(
    argv: Sequence[str],
    *,
    timeout: float,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    most_bytes: int = MOST_BYTES,
) -> Finished:
    """`most_bytes` bounds each of the two streams. Raises `OSError` if the program cannot be started."""
    # From a file, a program may read its input late, in part or not at all.
    with tempfile.TemporaryFile() as given:
        given.write(stdin)
        given.seek(0)
        pipe, out, err = subprocess.PIPE, bytearray(), bytearray()
        with subprocess.Popen(
            argv, stdin=given, stdout=pipe, stderr=pipe, env=env, cwd=cwd, start_new_session=True
        ) as process:
            try:
                passed = _collect(process, out, err, time.monotonic() + timeout, most_bytes)
            finally:
                _kill(process)
    return Finished(process.returncode, bytes(out[:most_bytes]), bytes(err[:most_bytes]), passed)


def _collect(
    process: subprocess.Popen[bytes], out: bytearray, err: bytearray, deadline: float, most_bytes: int
) -> Limit | None:
    """Read until the program ends. A child that it leaves behind may hold the pipes open for longer."""
    with selectors.DefaultSelector() as streams:
        for stream, kept in ((process.stdout, out), (process.stderr, err)):
            assert stream is not None
            streams.register(stream, selectors.EVENT_READ, kept)
        while streams.get_map() and time.monotonic() < deadline:
            ended = process.poll() is not None
            ready = streams.select(0 if ended else _POLL_SECONDS)
            if ended and not ready:
                return None
            for key, _ in ready:
                if chunk := os.read(key.fd, 1 << 16):
                    key.data.extend(chunk)
                else:
                    streams.unregister(key.fileobj)
            if max(len(out), len(err)) > most_bytes:
                return "output"
    try:
        process.wait(deadline - time.monotonic())
    except subprocess.TimeoutExpired:
        return "time"
    return None


def _kill(process: subprocess.Popen[bytes]) -> None:
    """The program's whole group, and any descendant that has left it."""
    descendants = []
    if process.poll() is None:
        with suppress(psutil.Error):
            descendants = psutil.Process(process.pid).children(recursive=True)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    for descendant in descendants:
        with suppress(psutil.Error):
            descendant.kill()
