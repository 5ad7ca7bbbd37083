"""Settings, from arguments, then `EVOLVE_*` variables, then `evolve.toml` in the working folder."""

import os
import tomllib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, field_validator

from evolution.errors import InputError
from evolution.gate.margins import Gates
from evolution.models.backends import EMBEDDED, LOCAL_WINDOW, Command, Options, connect, is_hosted, is_local
from evolution.models.budget import Limits
from evolution.models.calls import Backend
from evolution.models.keys import Secrets, refuse_login
from evolution.records import Record, first_fault

FILE = Path("evolve.toml")
_SERVERS = r"^https?://[^,]+(,\s*https?://[^,]+)*$"


class Settings(Record):
    model: str = EMBEDDED
    reflection_model: str | None = None
    judge_model: str | None = None
    api_base: str | None = Field(default=None, pattern=_SERVERS)
    reflection_api_base: str | None = Field(default=None, pattern=_SERVERS)
    judge_api_base: str | None = Field(default=None, pattern=_SERVERS)
    escalation_model: str | None = None
    escalation_api_base: str | None = Field(default=None, pattern=_SERVERS)
    context_window: int | None = Field(default=None, ge=1024)
    reflection_window: int | None = Field(default=None, ge=1024)
    optimizer: Literal["gepa", "miprov2"] | None = None
    effort: Literal["quick", "full"] | None = None
    domain: Literal["math", "physics"] = "math"
    memory: bool = False
    rerank: bool = False
    reranker: Path | None = None
    seed: int = Field(default=0, ge=0, lt=2**31)
    concurrency: int | None = Field(default=None, ge=1, le=1024)
    timeout: float = Field(default=300, gt=0, allow_inf_nan=False)
    thinking_tokens: int | None = Field(default=None, ge=0)
    ray: str | None = Field(default=None, pattern=r"^(auto|\S+:\d+)$")
    max_calls: int | None = Field(default=None, ge=0)
    max_tokens: int | None = Field(default=None, ge=0)
    max_cost: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    max_minutes: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    home: Path = Field(default=Path("output"), exclude=True)
    commands: dict[str, Command] = Field(default_factory=dict, exclude=True)
    """Not stored with a run, since their variables may hold keys."""
    gate: Gates = Gates()

    @field_validator("home")
    @classmethod
    def _a_folder(cls, home: Path) -> Path:
        if (home := home.expanduser()).is_file():
            raise ValueError(f"{home} is a file, not a folder")
        return home

    @classmethod
    def load(cls, **given: Any) -> Self:
        """Arguments that are None count as not given."""
        try:
            file = tomllib.loads(FILE.read_text("utf-8-sig")) if FILE.exists() else {}
        except (ValueError, OSError) as error:
            raise InputError(f"Cannot read {FILE}: {error}") from error
        variables = {name: value for name in cls.model_fields if (value := os.environ.get(f"EVOLVE_{name.upper()}"))}
        return cls.checked(file | variables | {name: value for name, value in given.items() if value is not None})

    @classmethod
    def checked(cls, values: dict[str, Any]) -> Self:
        try:
            settings = cls.model_validate(values)
        except ValidationError as error:
            raise InputError(f"Bad setting {first_fault(error)}. Check the options, EVOLVE_* and {FILE}.") from None
        # A run stores its settings whole, even those of a model that it never connects to.
        for name, value in settings:
            if value and name.endswith("api_base"):
                refuse_login(value)
            elif value and name.endswith("model") and value.startswith("command:"):
                Secrets(os.environ).refuse_in(value)
        return settings

    @property
    def local(self) -> bool:
        return is_local(self.model)

    @property
    def limits(self) -> Limits:
        return Limits(**self.model_dump(include=set(Limits.model_fields)))

    @property
    def workers(self) -> int:
        return self.concurrency or (1 if self.local and not self.ray else 8)

    @property
    def window(self) -> int:
        return self.reflection_window or (LOCAL_WINDOW if is_local(self.reflection_model or self.model) else 8192)

    def connect(self, *, reflection: bool = False) -> dict[str, Backend]:
        """The back end of each role. The reflection model is left out where nothing evolves."""
        others = {"judge": (self.judge_model, self.judge_api_base)}
        if reflection:
            others["reflection"] = self.reflection_model, self.reflection_api_base
        if self.escalation_model:
            others["escalation"] = self.escalation_model, self.escalation_api_base
        places = {"task": (self.model, self.api_base)}
        for role, (name, address) in others.items():
            name = name or self.model
            # One provider's key is never sent to the server that was named for another.
            shared = not is_hosted(self.model) or name.partition("/")[0] == self.model.partition("/")[0]
            places[role] = name, address or (self.api_base if shared else None)
        if self.api_base and not any(is_hosted(name) for name, _ in places.values()):
            raise InputError("--api-base needs a model to go with it, such as --model openai/NAME.")
        options = Options(**{name: getattr(self, name) for name in Options.model_fields})
        backends = {place: connect(*place, options) for place in set(places.values())}
        if self.context_window:
            task = backends[places["task"]]
            task.identity = task.identity.model_copy(update={"window": self.context_window})
        return {role: backends[place] for role, place in places.items()}
