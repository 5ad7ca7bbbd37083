"""Opening a user's file, the limits on it, and places in it."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from evolution.errors import InputError

MAX_BYTES = 200_000_000
MAX_ROWS = 1_000_000
MAX_DEPTH = 50


class Place(NamedTuple):
    """A line or row of a file, numbered as the user's editor shows it."""

    path: Path
    where: str

    def error(self, message: str) -> InputError:
        return InputError(f"{self.path}, {self.where}: {message}")


def check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path}: the data is over the limit of {MAX_BYTES // 10**6} MB. Split it, or take a sample.")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Refuse what is missing, unreadable or too large."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{path}: this is not a file. Give the path of one file.")
        check_size(path, status.st_size)
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path and its permissions.") from error


def read_text(path: Path) -> str:
    """The text of a UTF-8 file that is not empty, with any kind of line end read as a newline."""
    try:
        with reading(path):
            text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        message = f"byte 0x{error.object[error.start]:02X} is not UTF-8. Save the file as UTF-8."
        raise Place(path, f"line {line}").error(message) from error
    if not text or text.isspace():
        raise InputError(f"{path}: the file is empty. Save or export it again.")
    return text
