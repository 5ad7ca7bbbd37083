"""The fix rate on small buggy programs: how many repairs pass the gate, and how many of those are right.

python scripts/bench_repairs.py [--bugs examples/bugs] [--model NAME] [--api-base URL] [--home DIR] [NAME ...]

BUGS.toml, beside the folder, describes the bugs. A repair is right if it also passes that file's `unseen` checks.
"""

import argparse
import tomllib
from pathlib import Path

from evolution import Evolution, repair
from evolution.code.mirror import mirrored
from evolution.code.population import as_files
from evolution.code.testing import Request, run_tests
from evolution.gate.intervals import wilson
from evolution.store.runs import SPEC, RunFolder
from evolution.store.specs import EvolveSpec


def passes_unseen(evolution: Evolution, name: str, checks: str) -> bool:
    subject = RunFolder(evolution.folder).read(SPEC, EvolveSpec).subject
    test = f"from {name} import *\n{checks}\ndef test_reached():\n    pass\n"
    files = as_files(evolution.manifest.candidate) | {"test_unseen.py": test}
    with mirrored(Path(subject.repo), without=evolution.folder) as mirror:
        request = Request(
            mirror=mirror, repo=subject.repo, sandbox=subject.sandbox, files=files, targets=("test_unseen.py",)
        )
        return bool(run_tests(request).named("passed"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--bugs", type=Path, default=Path(__file__).parents[1] / "examples/bugs")
    for option in ("--model", "--api-base", "--engine", "--home"):
        parser.add_argument(option)
    for option in ("--iterations", "--repeats", "--tool-timeout"):
        parser.add_argument(option, type=int)
    options = vars(parser.parse_args())
    folder, names = options.pop("bugs"), options.pop("names")
    bugs = tomllib.loads(folder.with_suffix(".toml").read_text("utf-8"))
    names, gated, right = names or list(bugs), 0, 0
    print("| Program | Bug | Verdict | Unseen checks | Calls | Tokens |\n|---|---|---|---|---|---|")
    for name in names:
        bug, tests = bugs[name], f"test_{name}.py"
        asked = {"bug_brief": bug["brief"], "repro": f"{tests}::{bug['repro']}", "pytest_target": tests}
        evolution = repair(f"{name}.py", repo=folder, **asked, **options)
        passed, search = evolution.verdict == "promote", evolution.manifest.optimizer
        holds = passed and passes_unseen(evolution, name, bug["unseen"])
        gated, right = gated + passed, right + holds
        cells = name, bug["kind"], evolution.verdict, ("pass" if holds else "fail") * passed, search.calls
        print(f"| {' | '.join(map(str, cells))} | {search.tokens:,} |", flush=True)
    for what, count in (("passed the gate", gated), ("also passed the unseen checks", right)):
        low, high = wilson(count, len(names))
        print(f"{count} of {len(names)} {what} (95%: {low:.0%} to {high:.0%}).")


if __name__ == "__main__":
    main()
