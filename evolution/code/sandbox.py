"""Bubblewrap: no network, no keys, no home folder, and nothing to write on but the worktree."""

import json
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from evolution.code.subject import Sandbox
from evolution.errors import InputError
from evolution.models import process

TEMPORARY = "/tmp/scratch"

_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"),
    *(f"/etc/{name}" for name in ("alternatives", "group", "hosts", "ld.so.cache", "localtime", "mime.types")),
    *(f"/etc/{name}" for name in ("nsswitch.conf", "os-release", "passwd", "ssl/certs")),
)
_WHERE = """
import importlib.util, json, site, sys
print(json.dumps({
    "python": sys.executable,
    "pytest": bool(importlib.util.find_spec("pytest")),
    "prefixes": [sys.prefix, sys.base_prefix],
    "user": [site.getusersitepackages()] if site.ENABLE_USER_SITE else [],
    "user_base": site.getuserbase(),
}))
"""
_WITHOUT = "To run model-written code with your own rights and network instead, give --no-sandbox."


def find_python(repo: Path, given: str | Path | None) -> str:
    """The Python that was named, or else the repository's own, or else this one."""
    if given is None:
        own = (repo / name / "bin/python" for name in (".venv", "venv"))
        return str(next((python for python in own if python.exists()), sys.executable))
    if not (found := shutil.which(Path(given).expanduser())):
        raise InputError(f"--python {given} is not a program. Give the path of an interpreter, as .venv/bin/python.")
    return os.path.abspath(found)  # noqa: PTH100  Resolving the link would leave its virtual environment.


def furnished(sandbox: Sandbox) -> Sandbox:
    """The sandbox with all that its Python needs to read, once it has been seen to work."""
    if sandbox.isolated and not shutil.which("bwrap"):
        how = "Install it with: sudo apt install bubblewrap (or dnf, or pacman)."
        raise InputError(f"There is no sandbox: it needs Linux and bubblewrap. {how} {_WITHOUT}")
    asked = process.run([sandbox.python, "-B", "-E", "-c", _WHERE], timeout=60, cwd=Path("/"))
    try:
        where = json.loads(asked.out.splitlines()[-1])
    except (ValueError, IndexError):
        raise InputError(f"{sandbox.python} does not run as Python 3. Name another with --python.") from None
    if not where["pytest"]:
        raise InputError(f"{sandbox.python} has no pytest. Install it there, or name another Python with --python.")
    # Never a whole prefix: it may be ~/.local, or the home folder itself.
    parts = [f"{prefix}/{part}" for prefix in where["prefixes"] for part in ("bin", "lib", "lib64", "pyvenv.cfg")]
    readable = tuple(dict.fromkeys(path for path in (*parts, *where["user"], *sandbox.readable) if Path(path).exists()))
    found = {"python": where["python"], "user_base": where["user_base"], "readable": readable}
    sandbox = sandbox.model_copy(update=found)
    if sandbox.isolated and (tried := process.run([*walls(sandbox), sandbox.python, "-S", "-V"], timeout=60)).status:
        cause = tried.err.decode(errors="replace").strip()
        raise InputError(f"Bubblewrap cannot start {sandbox.python} here ({cause}). Allow user namespaces. {_WITHOUT}")
    return sandbox


def walls(sandbox: Sandbox, writable: Sequence[tuple[Path, Path]] = ()) -> list[str]:
    """The words that go before a command. `writable` pairs each real path with its place in the sandbox."""
    size = str(sandbox.megabytes << 20)
    words = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--die-with-parent", "--new-session"]
    words += ["--cap-drop", "ALL", "--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev"]
    words += ["--size", size, "--tmpfs", "/dev/shm", "--size", size, "--tmpfs", "/tmp", "--dir", TEMPORARY]
    mounts = [("--ro-bind-try", path, path) for path in (*_SYSTEM, *sandbox.readable)]
    mounts += [("--symlink", str(Path(sandbox.python).resolve()), link) for link in _stray_links(sandbox)]
    mounts += [("--bind", str(real), str(place)) for real, place in writable]
    for mount in sorted(mounts, key=lambda mount: len(Path(mount[2]).parts)):
        words += mount
    return [*words, "--remount-ro", "/dev", "--remount-ro", "/"]


def _stray_links(sandbox: Sandbox) -> Iterator[str]:
    """Steps on the way from a virtual environment to its interpreter that lie in no readable folder."""
    path = Path(sandbox.python)
    while path != path.resolve():
        if not any(path.is_relative_to(folder) for folder in (*_SYSTEM, *sandbox.readable)):
            yield str(path)
            return
        path = Path(os.path.normpath(path.parent / path.readlink())) if path.is_symlink() else path.resolve()
