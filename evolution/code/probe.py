"""Runs pytest inside the sandbox, in the repository's own Python (3.8 or later), and writes a signed report.

It is sent as source text and imports nothing of this package. Its orders, with the key, arrive on standard input
before any of the repository's code has run. No exit status and no printed line counts as a result.
"""

from __future__ import annotations

import hashlib
import json
import os
import resource
import sys
import weakref
from pathlib import Path
from typing import Any

_MACHINERY = ("pytest", "_pytest", "pluggy", "unittest.case")
_WRITING = os.O_WRONLY | os.O_RDWR
_LONGEST_FAILURE = 20_000


def main() -> None:
    orders = json.load(sys.stdin)
    # Both are written in C and held here, so the code under test cannot patch them as it could `json` or `hmac`.
    signature, spell = hashlib.blake2b(key=orders.pop("key").encode()), ascii
    for limit in (resource.RLIMIT_AS, resource.RLIMIT_FSIZE) if sys.platform == "linux" else ():
        resource.setrlimit(limit, (orders["bytes"], orders["bytes"]))
    import pytest

    outcomes: dict[str, str] = {}
    failures: dict[str, str] = {}
    trespasses: set[str] = set()
    before: dict[str, dict[str, Any]] = {}

    class Recorder:
        @pytest.hookimpl(tryfirst=True)
        def pytest_load_initial_conftests(self) -> None:
            before.update(_machinery())
            sys.addaudithook(_watch(orders["editable"], trespasses))

        @pytest.hookimpl(hookwrapper=True)
        def pytest_cmdline_main(self, config: Any) -> Any:
            config.option.numprocesses = 0  # The workers of xdist would be out of this plugin's sight.
            yield

        def pytest_collection_modifyitems(self, items: list[Any]) -> None:
            # `--deselect test_a` would also drop `test_ab`.
            if left := orders["without"]:
                within = (f"{left}::", f"{left}[", f"{left}/")
                items[:] = [item for item in items if item.nodeid != left and not item.nodeid.startswith(within)]

        def pytest_collectreport(self, report: Any) -> None:
            if not report.passed:
                self.pytest_runtest_logreport(report)

        def pytest_runtest_logreport(self, report: Any) -> None:
            if report.failed:
                outcomes[report.nodeid] = "failed"
                failures.setdefault(report.nodeid, report.longreprtext[-_LONGEST_FAILURE:])
            elif report.skipped or report.when == "call":
                outcomes.setdefault(report.nodeid, report.outcome)

    status = int(pytest.main(orders["arguments"], plugins=[Recorder()]))
    after = _machinery()
    for owner, parts in before.items():
        now = after.get(owner, {})
        trespasses.update(f"patches {owner}.{name}" for name in {*parts, *now} if parts.get(name) is not now.get(name))
    report = spell({"status": status, "outcomes": outcomes, "failures": failures, "trespasses": [*trespasses]})
    signature.update(report.encode())
    Path(orders["report"]).write_text(f"{signature.hexdigest()}\n{report}")
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)  # A thread that a test left running must not hold up the result.


def _machinery() -> dict[str, dict[str, Any]]:
    """The functions and properties of each module and class that decides whether a test has passed."""
    owners: dict[str, Any] = {name: module for name, module in sys.modules.items() if name.startswith(_MACHINERY)}
    for name, module in list(owners.items()):
        classes = (value for value in vars(module).values() if isinstance(value, type) and value.__module__ == name)
        owners.update((f"{name}.{kind.__name__}", kind) for kind in classes)
    return {
        name: {
            key: getattr(value, "__code__", value)
            for key, value in vars(owner).items()
            if callable(value) or hasattr(value, "__get__")
        }
        for name, owner in owners.items()
    }


def _watch(editable: list[str], trespasses: set[str]) -> Any:
    """An audit hook that notes what the edited files try, whether or not the sandbox lets them."""
    root = Path.cwd()
    files = {str(root / path) for path in editable}
    allowed = (f"{root}/", f"{os.environ['TMPDIR']}/", "/dev/")
    listeners: Any = weakref.WeakSet()

    def own(address: Any) -> bool:
        return any(each.fileno() >= 0 and each.getsockname()[1:2] == address[1:2] for each in listeners)

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.bind":
            listeners.add(arguments[0])
        if event == "open" and arguments[2] & _WRITING and not isinstance(arguments[0], int):
            inside = os.path.realpath(os.fsdecode(arguments[0])).startswith(allowed)
            deed = None if inside else "writes outside the worktree"
        elif event in ("socket.connect", "socket.sendto"):
            deed = None if own(arguments[1]) else "opens a connection"
        else:
            return
        frame: Any = sys._getframe()
        while deed and frame:
            if frame.f_code.co_filename in files:
                trespasses.add(deed)
            frame = frame.f_back

    return hook


if __name__ == "__main__":
    main()
