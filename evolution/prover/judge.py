"""The one verifier that every search and verification of a prover shares, with its bar and its qualification."""

import contextvars
import threading
from collections.abc import Mapping

from evolution.models.adapter import Miss
from evolution.models.engine import Engine
from evolution.prompts import PromptSet
from evolution.prover.qualification import Probe, Standing, qualify
from evolution.prover.verdicts import Verdict, fault
from evolution.prover.verifier import Verifier, judgement, shifted, step_inputs


class Judge:
    def __init__(self, engine: Engine, prompts: PromptSet, accept: float) -> None:
        self._engine, self._accept = engine, accept
        self._verifier = prompts.apply(Verifier())
        self._verifier.set_lm(engine.lm("judge"))
        self._standing: Standing | None = None
        self._lock = threading.Lock()

    def verdict(self, inputs: Mapping[str, str]) -> Verdict:
        """A reply that cannot be read leaves a gap with no voucher."""
        try:
            said = judgement(self._verifier(**inputs))
        except Miss:
            return fault("The verifier gave no clear verdict.")
        confidence = said.confidence(self._verifier.judge.threshold)
        if confidence >= self._accept:
            return Verdict("anchor", "model", confidence)
        return Verdict("gap", "model", confidence, said.category, said.reason or "The verifier did not accept it.")

    def step(self, problem: str, earlier: list[str], step: str, last: bool) -> Verdict:
        return self.verdict(step_inputs(problem, earlier, step, last=last))

    def suspects(self, verdict: Verdict) -> bool:
        """Whether a step that it did not accept is doubtful enough to be named as the first error."""
        bars = self._verifier.judge
        return bars.suspicion is None or (verdict.confidence or 0.0) < shifted(bars.suspicion, bars.threshold)

    @property
    def standing(self) -> Standing:
        with self._lock:
            # A context of its own keeps the cost off the meters of whichever problem happens to ask first.
            self._standing = self._standing or contextvars.Context().run(self._qualify)
            return self._standing

    def _qualify(self) -> Standing:
        with self._engine.active():
            return qualify(self._probe)

    def _probe(self, probe: Probe) -> Verdict:
        return self.step(probe.problem, list(probe.known), probe.step, probe.last)
