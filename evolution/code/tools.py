"""What the agent can do. Nothing reaches outside the worktree, and every failure comes with a hint."""

import inspect
import os
import posixpath
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError, validate_call

from evolution.code.examiner import REPAIRED, Examiner
from evolution.code.lab import Lab
from evolution.code.mirror import Mirror
from evolution.code.sources import Files, plain, restored
from evolution.models import process
from evolution.models.calls import Tool
from evolution.records import first_fault

LINES_SHOWN, LONGEST_LINE = 200, 400


class Toolbox:
    """The tools of one mutation. `files` holds its edits so far."""

    def __init__(self, lab: Lab, examiner: Examiner, files: Files) -> None:
        self._lab, self._examiner, self.files = lab, examiner, files
        self.repaired = False
        self._tools: dict[str, Callable[..., str]] = {
            tool.__name__: tool for tool in (self.list_files, self.search, self.read, self.edit, self.run_tests)
        }
        self.offered = tuple(
            Tool(name=name, description=inspect.getdoc(tool) or "", parameters=_schema(tool))
            for name, tool in self._tools.items()
        )

    def use(self, name: str, arguments: dict[str, Any]) -> str:
        if name not in self._tools:
            return _failed(f"there is no tool {name!r}", f"use one of {', '.join(self._tools)}")
        if any("\0" in str(value) for value in arguments.values()):
            return _failed("an argument holds a NUL character", "leave it out")
        try:
            return validate_call(self._tools[name])(**arguments)
        except ValidationError as error:
            return _failed(first_fault(error), f"give {name}{inspect.signature(self._tools[name])}")

    def list_files(self, path: str = ".") -> str:
        """List a folder, two levels deep."""
        command = ["find", "-H", "{}", "-maxdepth", "2", "-name", ".git", "-prune", "-o", "-print"]
        return self._look(path, command, "list a folder within it")

    def search(self, pattern: str, path: str = ".") -> str:
        """Find the lines that match an extended regular expression."""
        command = ["grep", "-rnHIE", "--exclude=.git", f"--regexp={pattern}", "{}"]
        return self._look(path, command, "try another pattern or path, with any ( or [ escaped")

    def read(self, path: str, start: int = 1) -> str:
        """Read up to 200 lines of a file, from line `start`."""
        first = max(start, 1)
        command = ["sed", "-n", f"{first},{first + LINES_SHOWN}p", "{}"]
        return self._look(path, command, "read a file, with another start", ordered=True)

    def edit(self, path: str, old: str, new: str) -> str:
        """Replace `old`, which must stand exactly once in the file, with `new`."""
        path, old = posixpath.normpath(path), plain(old)
        if path not in self.files:
            return _failed(f"{path} may not be changed", f"repair {' or '.join(self.files)}")
        text = plain(self.files[path])
        if not old or old not in text:
            return _failed("`old` is not in the file", "read the file, and copy the text with its indentation")
        if (count := text.count(old)) > 1:
            return _failed(f"`old` stands {count} times in the file", "include the lines around it")
        self.files = self.files | {path: restored(self.files[path], text.replace(old, plain(new)))}
        return "Edited."

    def run_tests(self) -> str:
        """Check the edits: the rules, then the repro, then the other tests."""
        fitness, feedback = self._examiner.assess(self.files)
        self.repaired = fitness == REPAIRED
        return feedback

    def _look(self, path: str, command: Sequence[str], hint: str, *, ordered: bool = False) -> str:
        """Run a command that only reads, and follows no link but the path's own, which is checked."""
        seconds = self._lab.subject.sandbox.seconds

        def look(mirror: Mirror) -> str:
            edited = self.files != self._lab.subject.files
            with mirror.worktree(self.files) if edited else nullcontext(mirror.base) as root:
                found = Path(os.path.realpath(root / path))
                if not found.is_relative_to(root) or ".git" in found.relative_to(root).parts:
                    return _failed(f"{path} leads outside the repository", "give a path within it")
                if not os.path.lexists(found):
                    return _failed(f"there is no {path}", "list_files shows what there is")
                words = list(command)
                words[words.index("{}")] = f"./{found.relative_to(root)}".removesuffix("/.")
                done = process.run(words, timeout=seconds, env={"PATH": os.environ.get("PATH", os.defpath)}, cwd=root)
            if done.passed == "time":
                return _failed(f"it took over {seconds:g} seconds", hint)
            rows = plain(done.out.decode(errors="replace")).splitlines()
            if not ordered:
                rows = sorted((row.removeprefix("./") for row in rows), key=_file_of)
            if not rows:
                return _failed(done.err.decode(errors="replace").strip() or "nothing was found", hint)
            more = [f"[There is more: {hint}.]"] if rows[LINES_SHOWN:] else []
            return "\n".join([*(row[:LONGEST_LINE] for row in rows[:LINES_SHOWN]), *more])

        return self._lab.ask(["tool", command, path, self.files], look)


def _file_of(row: str) -> str:
    return row.partition(":")[0]


def _schema(tool: Any) -> dict[str, Any]:
    """Without titles and defaults, which would be paid for at every step."""
    schema = TypeAdapter(tool).json_schema()
    properties = {name: {"type": field["type"]} for name, field in schema["properties"].items()}
    return {"type": "object", "properties": properties, "required": schema.get("required", [])}


def _failed(cause: str, hint: str) -> str:
    return f"Failed: {cause}. Hint: {hint}."
