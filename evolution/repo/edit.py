"""A change to one file of another repository."""

import difflib
import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from evolution.errors import Failure, Refused
from evolution.excerpts import lines
from evolution.files import replacing


@dataclass(frozen=True)
class Edit:
    path: str
    before: bytes
    after: bytes

    @property
    def diff(self) -> str:
        """A patch for `git apply`. It holds the file's own line ends, so save it without translating them."""
        before, after = lines(self.before.decode()), lines(self.after.decode())
        rows = difflib.unified_diff(before, after, self._label("a"), self._label("b"))
        return "".join(row if row.endswith("\n") else f"{row}\n\\ No newline at end of file\n" for row in rows)

    def apply(self, repo: Path) -> None:
        path = repo.resolve() / self.path
        if path.resolve() != path:
            raise Refused(f"{self.path} is a link or lies outside {repo}, so it was left as it is.")
        try:
            if not path.is_file() or path.read_bytes() != self.before:
                raise Refused(f"{self.path} has changed since this edit was made, so it was left as it is.")
            with replacing(path) as scratch:
                scratch.write_bytes(self.after)
                shutil.copymode(path, scratch)
        except OSError as error:
            raise Failure(f"{path} cannot be written ({error.strerror}). Check its permissions.") from error

    def _label(self, side: str) -> str:
        name = f"{side}/{self.path}"
        quoted = json.dumps(name, ensure_ascii=False)
        if quoted != f'"{name}"':
            return quoted
        # A tab tells `patch` where a name with spaces ends.
        return f"{name}\t" if " " in name else name
