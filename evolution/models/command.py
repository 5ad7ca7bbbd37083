"""A program as a model: the prompt on its standard input, the reply on its standard output."""

import json
import os
import shlex
from typing import Any

from evolution.errors import Failure, InputError
from evolution.models import process, tools, wire
from evolution.models.backends import ROOM, Command
from evolution.models.calls import Ask, Identity, Reply, Transient
from evolution.models.keys import Secrets
from evolution.models.probe import Program
from evolution.records import digest, storable

MOST_BYTES = 1 << 20


class CommandBackend:
    def __init__(self, name: str, command: Command | None, timeout: float) -> None:
        self._command, self._timeout = command or _parsed(name), timeout
        self._env = os.environ | self._command.env
        self._secrets = Secrets(self._env)
        self._secrets.refuse_in(name)
        self._program = Program(self._command, self._env)
        # A new key does not make it another model.
        address = digest(self._secrets.redact(self._command.model_dump_json()))
        self.identity = Identity(name=name, address=f"sha256:{address}", room=ROOM, version=self._program.version)

    def price(self, input_tokens: int, output_tokens: int) -> None:
        return None

    def answer(self, ask: Ask) -> Reply:
        return tools.as_text(self._answer, ask)

    def _answer(self, ask: Ask) -> Reply:
        name, argv = self.identity.name, self._command.argv
        self._program.confirm()
        try:
            done = process.run(argv, stdin=_prompt(ask), env=self._env, timeout=self._timeout, most_bytes=MOST_BYTES)
        except OSError as error:
            raise Failure(f"Cannot start {name}: {error.strerror}.") from None
        probe = self._program.confirm()
        if done.passed == "time":
            raise Transient(f"{name} keeps taking over {self._timeout:g} s. If it needs to, raise --timeout.")
        out, err = (self._secrets.redact(stream.decode("utf-8-sig", "replace")) for stream in (done.out, done.err))
        if done.status and not done.passed:
            raise Transient(f"{name} keeps exiting with status {done.status} ({_last_line(err.strip() or out)}).")
        text, report = self._read(out) if self._command.reply_field and not done.passed else (out, None)
        read = [_count(report, f"usage.{kind}") for kind in wire.INPUT_COUNTS]
        return Reply(
            text=text,
            whole=not done.passed,
            model=_text(report, "model") or name,
            provider=_text(report, "provider") or "",
            **wire.counted(ask, text, sum(read), _count(report, "usage.output_tokens")),
            cost=None,
            probe=probe,
        )

    def _read(self, out: str) -> tuple[str, Any]:
        """The reply, and the JSON around it: the whole output, or else the last line that has the field."""
        field = self._command.reply_field or ""
        for candidate in (out, *reversed(out.split("\n"))):
            try:
                report = json.loads(candidate)
            except (ValueError, RecursionError):
                continue
            if (text := _text(report, field)) is not None:
                return text, report
        raise Transient(
            f"{self.identity.name} keeps writing no JSON with text at {field!r} ({_last_line(out)}). Check reply_field."
        )


def _parsed(name: str) -> Command:
    try:
        return Command(argv=tuple(shlex.split(name.removeprefix("command:"))))
    except ValueError:
        raise InputError("command: needs a program and its arguments, with every quote closed.") from None


def _prompt(ask: Ask) -> bytes:
    """Speakers are named only if there is more than one."""
    dialogue = any(turn.role == "assistant" for turn in ask.turns)
    labels = {"user": "User:\n", "assistant": "Assistant:\n"} if dialogue else {}
    return ("\n\n".join(labels.get(turn.role, "") + turn.content for turn in ask.turns) + "\n").encode()


def _at(value: Any, path: str) -> Any:
    for step in path.split("."):
        if isinstance(value, list):
            value = {str(index): item for index, item in enumerate(value)}
        value = value.get(step) if isinstance(value, dict) else None
    return value


def _text(report: Any, path: str) -> str | None:
    return storable(value) if isinstance(value := _at(report, path), str) else None


def _count(report: Any, path: str) -> int:
    return max(value, 0) if isinstance(value := _at(report, path), int) else 0


def _last_line(output: str) -> str:
    return output.strip().rpartition("\n")[2][:300] or "no output"
