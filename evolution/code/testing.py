"""One run of a repository's tests on one candidate: a plain function of values that can be sent anywhere."""

import ast
import hashlib
import json
import os
import re
import secrets
from pathlib import Path
from typing import Literal

from pydantic import Field

from evolution.code.mirror import Mirror
from evolution.code.sandbox import TEMPORARY, furnished, walls
from evolution.code.sources import Files, belongs_to_tests, is_configuration
from evolution.code.subject import Sandbox
from evolution.errors import Failure
from evolution.excerpts import shorten
from evolution.models import process
from evolution.records import Record, storable

FAILURES_KEPT, LONGEST_FAILURE = 5, 3000
LARGEST_REPORT = 256 << 20

_PROBE = Path(__file__).with_name("probe.py")
_OPTIONS = ("--rootdir=.", "--tb=short", "--color=no", "--maxfail=0", "--continue-on-collection-errors", "-q")
_RAN, _NONE_FOUND = (0, 1), 5
"""Pytest's own statuses."""


class Request(Record):
    mirror: Mirror
    repo: str
    """The sandbox shows the worktree at the checkout's path, where an editable install looks for it."""
    sandbox: Sandbox
    files: Files
    targets: tuple[str, ...]
    without: str = ""
    """Tests to leave out."""
    number: int = 0
    """Tells repeats apart, and seeds Python's hashes."""


class Results(Record):
    outcomes: dict[str, Literal["passed", "failed", "skipped"]] = Field(default_factory=dict)
    failures: dict[str, str] = Field(default_factory=dict)
    """The output of the first few tests that failed."""
    trespasses: tuple[str, ...] = ()
    ending: Literal["whole", "timed out", "died", "refused"] = "whole"
    """`refused` if pytest itself gave up, as on a test that does not exist."""
    trouble: str = ""
    """What went wrong, unless the run is whole."""

    def named(self, outcome: str) -> list[str]:
        return [test for test, found in self.outcomes.items() if found == outcome]


def run_tests(request: Request) -> Results:
    sandbox, key = request.sandbox, secrets.token_hex()
    with request.mirror.worktree(request.files) as root:
        report, temporary, seen = root.parent / "report", root.parent / "scratch", root
        report.touch()
        temporary.mkdir()
        command, written = [sandbox.python, "-c", _PROBE.read_text("utf-8")], report
        if sandbox.isolated:
            seen, temporary, written = Path(request.repo), Path(TEMPORARY), Path("/run/report")
            command = [*walls(sandbox, [(root, seen), (report, written)]), "--chdir", str(seen), *command]
        orders = {
            "key": key,
            "report": str(written),
            "bytes": sandbox.megabytes << 20,
            "arguments": [*_OPTIONS, *request.targets],
            "without": request.without,
            "editable": list(request.files),
        }
        stamps, variables = _stamps(root), _variables(request, seen, temporary)
        done = process.run(command, timeout=sandbox.seconds, stdin=json.dumps(orders).encode(), env=variables, cwd=root)
        with report.open("rb") as file:
            signature, _, body = file.read(LARGEST_REPORT).partition(b"\n")
        touched = [
            f"changes {path}"
            for path, _ in stamps.items() ^ _stamps(root).items()
            if path in stamps or is_configuration(path)
        ]

    def tidy(text: str) -> str:
        """Without what differs from one run to the next."""
        text = text.replace(f"{seen}/", "").replace(str(temporary), "TMPDIR").replace(str(seen), ".")
        text = re.sub(
            r"(?m)^ *[~^]+\n| at 0x[0-9a-f]+| in \d+\.\d+s\b|(?<!\S)\S*/(?=(site-packages|python3\.\d+)/)", "", text
        )
        return shorten(storable(text).strip(), LONGEST_FAILURE)

    output = (done.out[-LONGEST_FAILURE:] + done.err[-LONGEST_FAILURE:]).decode(errors="replace")
    if done.passed == "time":
        return Results(ending="timed out", trouble=f"The tests did not end within {sandbox.seconds:g} seconds.")
    if not done.out and done.err.startswith(b"bwrap: "):
        raise Failure(f"The sandbox did not start: {output}")
    if signature != hashlib.blake2b(body, key=key.encode()).hexdigest().encode():
        return Results(ending="died", trouble=f"The process ended before the tests did.\n{tidy(output)}".strip())
    found = ast.literal_eval(body.decode())
    whole = found["status"] in (*_RAN, _NONE_FOUND)
    return Results(
        outcomes=found["outcomes"],
        failures={test: tidy(text) for test, text in list(found["failures"].items())[:FAILURES_KEPT]},
        trespasses=tuple(sorted({*found["trespasses"], *touched})),
        ending="whole" if whole else "refused",
        trouble="" if whole else tidy(output),
    )


def run_tests_elsewhere(request: Request, packed: dict[str, bytes]) -> Results:
    """On a node of a cluster, which has the same Python at the same path, but none of the driver's files."""
    if not Path(request.sandbox.python).exists():
        raise Failure(f"A node of the cluster has no {request.sandbox.python}. Install it there, at that path.")
    sandbox = furnished(request.sandbox)
    with request.mirror.unpacked(packed) as mirror:
        return run_tests(request.model_copy(update={"mirror": mirror, "sandbox": sandbox}))


def _variables(request: Request, root: Path, temporary: Path) -> dict[str, str]:
    """All that the tests see of the environment. Nothing of ours is passed on."""
    base, sandbox = request.mirror.base, request.sandbox
    sources = [root / "src"] if (base / "src").is_dir() and not (base / "src/__init__.py").exists() else []
    return {
        "PATH": f"{Path(sandbox.python).parent}:/usr/local/bin:/usr/bin:/bin",
        "HOME": str(temporary),
        "TMPDIR": str(temporary),
        "LANG": "C.UTF-8",
        "PYTHONPATH": os.pathsep.join(map(str, [root, *sources])),
        "PYTHONUSERBASE": sandbox.user_base,
        "PYTHONHASHSEED": str(request.number),
        "PYTHONDONTWRITEBYTECODE": "1",
    }


def _stamps(root: Path) -> dict[str, int]:
    """When each file of the tests last changed. Putting its bytes back does not put this time back."""
    paths = (Path(folder, name) for folder, _, names in os.walk(root) for name in names)
    named = ((path.relative_to(root).as_posix(), path) for path in paths)
    return {name: path.lstat().st_ctime_ns for name, path in named if belongs_to_tests(name)}
