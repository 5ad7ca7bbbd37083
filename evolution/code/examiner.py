"""The checks on a repair. The search reads them as fitness and feedback, and the gate as its verdict."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from evolution.code import frozen
from evolution.code.lab import Lab
from evolution.code.sources import Files, parse
from evolution.code.testing import Results
from evolution.errors import InputError
from evolution.gate import guards
from evolution.gate.guards import Check

MOST_NAMED = 8

# Fitness. An edit that gains nothing ranks below the baseline, which is as good a parent and a cleaner one.
UNUSABLE, NO_GAIN, BREAKS_A_RULE, BASELINE, REPRO_PASSES, REPAIRED = 0.0, 0.1, 0.15, 0.2, 0.6, 1.0

_FROZEN = {
    "public signatures unchanged": frozen.signatures,
    "registrations unchanged": frozen.registrations,
    "no error handling lost": frozen.error_handling,
    "leaves the test runner alone": frozen.machinery,
}


class Assessment(NamedTuple):
    fitness: float
    feedback: str


class Examiner:
    def __init__(self, lab: Lab) -> None:
        self._lab, self._subject = lab, lab.subject
        self._original, self._repeats = lab.subject.files, range(lab.subject.repeats)
        self.flaky: set[str] = set()
        """Tests that were seen both to pass and to fail before any change."""

    @cached_property
    def fails_before(self) -> Check:
        """Raises `InputError` if the tests cannot run at all, which no repair would help."""
        name = "repro fails before"
        for number in self._repeats:
            results = self._lab.repro(self._original, number)
            self._usable(results)
            if results.ending == "whole" and not results.named("failed"):
                how = "passes" if results.named("passed") else "is skipped"
                when = f"in run {number + 1} after failing: it is flaky" if number else "without any change"
                return guards.rule(name, [f"{self._subject.repro} {how} {when}"])
        return _rule(name, [], f"{self._subject.repro}, {_times(len(self._repeats))}")

    @cached_property
    def suite_before(self) -> Results:
        results = self._lab.suite(self._original)
        if results.ending != "whole":
            remedy = "Name the tests to run with --pytest-target, or raise --tool-timeout."
            raise InputError(f"The other tests cannot be run even before any change. {remedy}\n{results.trouble}")
        return results

    def baseline(self) -> Assessment:
        self.rules(self._original)  # Whatever stops a check should stop the run before it spends anything.
        _ = self.suite_before
        return Assessment(BASELINE, _feedback(self._repro_before))

    def assess(self, files: Files) -> Assessment:
        if files == self._original:
            return self.baseline()
        rules = self.rules(files)
        if broken := [f"{check.name}: {check.detail}" for check in rules if check.status == "fail"]:
            usable = all(check.status == "pass" for check in rules[:2])
            return Assessment(BREAKS_A_RULE if usable else UNUSABLE, "\n".join(["The change breaks a rule.", *broken]))
        repro = self._lab.repro(files)
        if unmet := self._unmet(repro):
            failed = self._repro_before.named("failed")
            mended = len(set(failed) & set(repro.named("passed"))) / max(len(failed), 1)
            return Assessment(NO_GAIN + mended * (REPRO_PASSES - BASELINE), _feedback(repro, unmet))
        suite = self._lab.suite(files)
        if trespasses := self._trespasses([repro, suite]):
            return Assessment(UNUSABLE, f"The change is not allowed: it {listed(trespasses)}.")
        if lost := self._lost(files):
            kept = 1 - len(lost) / (len(self.suite_before.named("passed")) + 1)
            fitness = REPRO_PASSES + (REPAIRED - REPRO_PASSES) * kept
            return Assessment(fitness, f"The change broke what worked.\n{_feedback(suite, lost)}")
        return Assessment(REPAIRED, "The repro passes, and so does every test that passed before.")

    def rules(self, files: Files) -> list[Check]:
        """The checks that run no code."""
        checks = [_rule("tests and other files unchanged", [path for path in files if path not in self._original])]
        trees = {}
        for path, text in self._original.items():
            try:
                trees[path] = parse(text), parse(files[path])
            except SyntaxError as error:
                return [*checks, _rule("is valid Python", [f"{path}, line {error.lineno}"])]
        checks.append(_rule("is valid Python", []))
        checks += [_rule(name, [f for pair in trees.values() for f in rule(*pair)]) for name, rule in _FROZEN.items()]
        findings = [finding for path in trees for finding in self._lab.new_findings(path, files[path])]
        return [*checks, _rule("no new ruff findings", findings)]

    def passes_after(self, files: Files) -> list[Check]:
        """On fresh runs, since the search picked this candidate for the result of its own."""
        name, runs = "repro passes after", [self._lab.repro(files)]
        while not (unmet := self._unmet(runs[-1])) and len(runs) <= len(self._repeats):
            runs.append(self._lab.repro(files, len(runs)))
        if unmet:
            return [_rule(name, [runs[-1].trouble.partition("\n")[0]] if runs[-1].trouble else unmet)]
        lost = self._lost(files)
        passed, failed = (len(self.suite_before.named(outcome)) for outcome in ("passed", "failed"))
        counts = f"{passed} passed before, {failed} failed" + (f"; flaky: {listed(self.flaky)}" if self.flaky else "")
        where = "in the sandbox" if self._subject.sandbox.isolated else "WITHOUT a sandbox"
        return [
            _rule(name, [], _times(len(runs))),
            _rule("other tests still pass", lost, counts),
            _rule("stays within bounds", self._trespasses([*runs, self._lab.suite(files)]), where),
        ]

    @cached_property
    def _repro_before(self) -> Results:
        return self._lab.repro(self._original)

    def _usable(self, results: Results) -> None:
        subject, text = self._subject, "\n".join([*results.failures.values(), results.trouble])
        missing = re.search(r"ModuleNotFoundError: No module named '([^'.]+)", text)
        if missing and missing[1] not in subject.brief:
            raise InputError(
                f"{subject.sandbox.python} cannot import {missing[1]}. Name the tests' Python with --python, or a "
                "folder that they need with --readable. If this is the bug, name the module in --bug-brief."
            )
        if results.ending == "whole" and not results.outcomes:
            raise InputError(f"--repro {subject.repro} holds no test. Give one as FILE::NAME.")
        if results.ending == "refused" and not results.failures and subject.name not in text:
            raise InputError(
                f"Pytest cannot run --repro {subject.repro}. Give a test as FILE::NAME.\n{results.trouble}"
            )

    def _unmet(self, repro: Results) -> list[str]:
        """The repro's tests that should pass and do not. To be skipped or to vanish is not to pass."""
        before = self._repro_before
        due = [test for test, outcome in before.outcomes.items() if "::" in test and outcome != "skipped"]
        due += [test for test in repro.outcomes if before.outcomes.get(test) != "skipped"]
        unmet = [test for test in dict.fromkeys(due) if repro.outcomes.get(test) != "passed"]
        return unmet or ([] if repro.ending == "whole" and repro.named("passed") else [self._subject.repro])

    def _lost(self, files: Files) -> list[str]:
        """The tests that passed and no longer do. One that is flaky without the change must pass once with it."""
        after = self._lab.suite(files)
        lost = [test for test in self.suite_before.named("passed") if after.outcomes.get(test) != "passed"]
        if after.ending != "whole":
            return lost or ["the test run"]
        for number in self._repeats[1:] if lost else ():
            self.flaky.update(set(lost) & set(self._lab.suite(self._original, number).named("failed")))
        for number in self._repeats[1:]:
            if doubtful := self.flaky.intersection(lost):
                excused = doubtful.intersection(self._lab.suite(files, number).named("passed"))
                lost = [test for test in lost if test not in excused]
        return lost

    def _trespasses(self, runs: Iterable[Results]) -> list[str]:
        """Beyond what the repository's own code and plugins did before."""
        usual = {*self._repro_before.trespasses, *self.suite_before.trespasses}
        return sorted({deed for results in runs for deed in results.trespasses} - usual)


def _feedback(results: Results, tests: Sequence[str] = ()) -> str:
    if results.ending == "timed out":
        return f"{results.trouble} Look for a loop or a wait that never ends."
    shown = [text for test, text in results.failures.items() if not tests or test in tests or "::" not in test]
    return "\n\n".join(shown) or results.trouble or f"Did not pass: {listed(tests)}"


def _rule(name: str, faults: Sequence[str], otherwise: str = "") -> Check:
    return guards.rule(name, faults).model_copy(update={"detail": listed(faults) or otherwise})


def listed(names: Iterable[str]) -> str:
    names = sorted(names)
    return ", ".join(names[:MOST_NAMED]) + (f" and {rest} more" if (rest := len(names[MOST_NAMED:])) else "")


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times of {count}"
