import re
from dataclasses import dataclass

import pytest

from evolution.models.budget import Limits
from evolution.models.engine import Engine
from evolution.models.journal import Journal
from evolution.prover.qualification import probes
from evolution.prover.roles import ROLES, baseline
from evolution.prover.search import Prover
from evolution.settings import Settings

PROMPTS = {role: baseline(role, "math") for role in ROLES}
ROLE_OF = {prompt.instructions: role for role, prompts in PROMPTS.items() for prompt in prompts.predictors.values()}
FIELD = re.compile(r"^(Problem|Failures|Known|Goal|Technique|Attempt|Feedback|Step|Requirement|Claim):\s", re.M)


class Asked:
    """A request by its role and its fields. A field that was left out is empty."""

    def __init__(self, chat):
        _, *pieces = FIELD.split(chat.user)
        self.fields = {name.lower(): text.strip() for name, text in zip(pieces[::2], pieces[1::2], strict=True)}
        self.probe = next((p for p in probes() if (p.problem, p.step) == (self.problem, self.step)), None)
        self.role = "probe" if self.probe else ROLE_OF.get(chat.system, "tester")
        self.temperature, self.model = chat.body["temperature"], chat.model

    def __getattr__(self, name):
        return self.fields.get(name, "")


DEFAULTS = {
    "probe": lambda asked: "Yes" if asked.probe.sound else "No: logic: it does not follow.",
    "verifier": "Yes",
    "explorer": "1. counting (0.9)\n2. drawing (0.6)\n3. guessing (0.1)",
    "tester": "None",
}


@dataclass
class Rig:
    engine: Engine
    prover: Prover
    chats: list
    log: list

    def solve(self, problem, **options):
        with self.engine.active():
            return self.prover.solve(problem, **options)

    def verify(self, problem, steps):
        with self.engine.active():
            return self.prover.verify(problem, steps)

    def logged(self, kind):
        return [detail for said, detail in self.log if said == kind]

    def asked(self, role):
        return [asked for asked in map(Asked, self.chats) if asked.role == role]


@pytest.fixture
def rig(serve):
    """A prover over a scripted server. A role's script is a reply, a function of the request, or a list of replies
    whose last repeats."""

    def build(*, limits=None, concurrency=1, threshold=None, suspicion=None, escalation=False, window=None, **scripts):
        options = {name: scripts.pop(name) for name in ("preset", "search", "on_event") if name in scripts}

        def reply(chat):
            asked = Asked(chat)
            script = (DEFAULTS | scripts)[asked.role]
            if isinstance(script, list):
                return script.pop(0) if len(script) > 1 else script[0]
            return script(asked) if callable(script) else script

        server = serve(reply)
        strong = "openai/strong" if escalation else None
        settings = Settings(
            model="openai/scripted", api_base=server.url, escalation_model=strong, context_window=window
        )
        backends, log = settings.connect(), []
        engine = Engine("run", Journal(None), backends, Limits(**limits or {}), concurrency)
        engine.event = lambda *event: log.append(event)
        prompts = PROMPTS | {"verifier": PROMPTS["verifier"].changed("judge", threshold=threshold, suspicion=suspicion)}
        return Rig(engine, Prover(engine, prompts, **options), server.chats, log)

    return build
