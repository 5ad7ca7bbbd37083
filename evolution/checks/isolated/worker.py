"""Run SymPy and Pint in processes that can be killed, and pass all that runs under a clock through the journal."""

import atexit
import contextlib
import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from evolution.errors import Failure
from evolution.records import canonical

Remember = Callable[[str, Callable[[], str]], str]

SECONDS = 4.0
COMMAND = [sys.executable, "-P", "-m", "evolution.checks.isolated.server"]
# Two, so that one runaway computation does not hold up every thread.
_PROCESSES = 2


class Worker:
    """The way to every computation whose result could differ between runs."""

    def __init__(self, remember: Remember | None = None) -> None:
        self._remember = remember or (lambda _key, compute: compute())

    def ask(self, function: str, *args: Any) -> Any:
        """The result of a function such as "algebra.identical", or None if it gave up or ran out of time."""
        request = canonical([function, args])
        return self.once(request, lambda: _pool.exchange(request))

    def once(self, key: str, compute: Callable[[], str]) -> Any:
        """The JSON that `compute` gives, or that it gave when the run was recorded."""
        return json.loads(self._remember(key, compute))


class _Pool:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._idle: list[subprocess.Popen[str]] = []
        self._slots = threading.Semaphore(_PROCESSES)

    def exchange(self, request: str) -> str:
        with self._slots, contextlib.ExitStack() as cleanup:
            try:
                process = self._idle.pop()
            except IndexError:
                process = _start()
            cleanup.callback(_stop, process)
            reply = _send(process, f"{SECONDS} {request}")
            if reply.startswith("Timeout"):
                return "null"
            if not reply.startswith("ok "):
                cause = reply.strip() or "no reply"
                raise Failure(f"The checker's process stopped ({cause}). Check that SymPy and Pint load, then retry.")
            cleanup.pop_all()
            self._idle.append(process)
            return reply.removeprefix("ok ").strip()

    def close(self) -> None:
        while self._idle:
            _stop(self._idle.pop())


def _start() -> subprocess.Popen[str]:
    # The child must find this very package, even when only the parent's sys.path knows of it.
    paths = filter(None, [str(Path(__file__).parents[3]), os.environ.get("PYTHONPATH")])
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(paths), "PYTHONHASHSEED": "0"}
    try:
        return subprocess.Popen(
            COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
            text=True,
            start_new_session=True,  # an interrupt in a notebook must not end an idle worker
        )
    except OSError as error:
        raise Failure(
            f"The checker's process could not start ({error}). Check the installation, then retry."
        ) from error


def _send(process: subprocess.Popen[str], line: str) -> str:
    assert process.stdin and process.stdout
    with contextlib.suppress(OSError):  # a dead process shows as an empty reply
        print(line, file=process.stdin, flush=True)
    return str(process.stdout.readline())


def _stop(process: subprocess.Popen[str]) -> None:
    process.kill()
    with contextlib.suppress(OSError), process:
        process.wait()


_pool = _Pool()
atexit.register(_pool.close)
if hasattr(os, "register_at_fork"):  # a forked child must not read its parent's replies
    os.register_at_fork(after_in_child=_pool.reset)
