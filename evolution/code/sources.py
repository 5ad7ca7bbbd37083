"""Source files as text. A model sees plain newlines, and the file keeps the line endings and the mark that it had."""

import ast
import difflib
import re
import warnings
from pathlib import Path, PurePosixPath

from evolution.errors import InputError
from evolution.excerpts import lines

Files = dict[str, str]
"""A candidate: the text of each file, by its path within the repository."""

LARGEST_FILE = 1 << 20

_MARK = "\ufeff"
_CONFIGURATION = re.compile(r"conftest\.py|(site|user)customize\.py|.*\.(toml|ini|cfg|pth|pyc)")
_TEST = re.compile(r"test_.*\.py|.*_test\.py|tests?\.py")


def is_configuration(path: str) -> bool:
    return bool(_CONFIGURATION.fullmatch(PurePosixPath(path).name))


def belongs_to_tests(path: str) -> bool:
    *folders, name = PurePosixPath(path).parts
    return is_configuration(path) or bool(_TEST.fullmatch(name) or {"test", "tests"} & set(folders))


def within(repo: Path, given: str | Path, option: str) -> str:
    """A path as the repository knows it. It may be given from there, or from the working folder."""
    for path in (repo / given, Path(given)):
        if path.exists() and path.resolve().is_relative_to(repo):
            return path.resolve().relative_to(repo).as_posix()
    raise InputError(f"{option}: there is no {given} in {repo}. Give a path within --repo.")


def editable(root: Path, path: str) -> str:
    """The text of a file that a repair may change."""
    if belongs_to_tests(path):
        raise InputError(f"{path} is a test or configuration, which a repair may not change. Name the file under test.")
    if not (root / path).is_file():
        raise InputError(f"{path} is a folder, or git ignores it. Name a file of the repository.")
    if (root / path).stat().st_size > LARGEST_FILE:
        raise InputError(f"{path} is larger than {LARGEST_FILE >> 20} MiB, the most that can be repaired.")
    try:
        parse(text := (root / path).read_bytes().decode())
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8. Save it so.") from None
    except SyntaxError as error:
        raise InputError(
            f"{path}, line {error.lineno or 1}: {error.msg}. Its signatures cannot be frozen unless it parses. "
            "Mend that, or run evolve with a Python as new as the file's."
        ) from None
    if "\r" in plain(text):
        raise InputError(f"{path} has a line that ends in a lone carriage return. Save it with LF or CRLF.")
    return text


def parse(text: str) -> ast.Module:
    """Raises `SyntaxError`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(plain(text))
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error)) from None


def plain(text: str) -> str:
    return text.removeprefix(_MARK).replace("\r\n", "\n")


def restored(original: str, edited: str) -> str:
    """A plain text in the manner of its original, so that the patch holds only the lines that changed."""
    old, new = lines(original.removeprefix(_MARK)), lines(edited)
    ending = "\r\n" if 2 * original.count("\r\n") > original.count("\n") else "\n"
    result = [line.replace("\n", ending) for line in new]
    for here, there, size in difflib.SequenceMatcher(None, lines(plain(original)), new).get_matching_blocks():
        result[there : there + size] = old[here : here + size]
    return _MARK * original.startswith(_MARK) + "".join(result)
