"""Promoted prompts: immutable versions with their lineage, and one active version for each role and domain."""

from datetime import UTC, datetime
from typing import Literal

from evolution.data.rows import Domain
from evolution.database import Database
from evolution.errors import InputError, Refused
from evolution.models.backends import is_local
from evolution.models.calls import Identity
from evolution.prompts import PromptSet
from evolution.prover.roles import Role, baseline
from evolution.records import Record


class Version(Record):
    number: int
    role: Role
    domain: Domain
    prompts: PromptSet
    model: Identity
    """The model that it was gated on."""
    run: str
    parent: str
    """The hash of the prompts that it beat."""
    replaces: int | None
    """The version that was active before it, to which a rollback returns. None is the built-in baseline."""

    def suits(self, model: Identity) -> bool:
        """A hosted model is the same at any address; a local one is the same under any name."""
        return self.model.address == model.address if is_local(model.name) else self.model.name == model.name


class Change(Record):
    action: Literal["promote", "rollback"]
    role: Role
    domain: Domain
    version: int | None
    """The version that is active from here on."""
    at: datetime


class Registry(Database):
    """The history is the only state: the last change to a role and domain says which version is active."""

    FILE = "registry.sqlite"
    FORMAT = 1
    SCHEMA = """
        CREATE TABLE versions (number INTEGER PRIMARY KEY, run TEXT UNIQUE, version TEXT NOT NULL);
        CREATE TABLE history (id INTEGER PRIMARY KEY, role TEXT, domain TEXT, change TEXT NOT NULL)
    """

    def version(self, number: int) -> Version:
        return Version.model_validate_json(self.sql("SELECT version FROM versions WHERE number = ?", number)[0][0])

    def history(self) -> list[Change]:
        return [Change.model_validate_json(change) for (change,) in self.sql("SELECT change FROM history ORDER BY id")]

    def active(self, role: Role, domain: Domain) -> Version | None:
        for (text,) in self.sql(
            "SELECT change FROM history WHERE role = ? AND domain = ? ORDER BY id DESC LIMIT 1", role, domain
        ):
            if (number := Change.model_validate_json(text).version) is not None:
                return self.version(number)
        return None

    def prompts(self, role: Role, domain: Domain, model: Identity | None) -> tuple[PromptSet, str]:
        """What a search on this model uses, and where it came from. With no model, whatever is active."""
        version = self.active(role, domain)
        if version is None:
            return baseline(role, domain), "baseline"
        if model is not None and not version.suits(model):
            return baseline(role, domain), f"baseline; version {version.number} was gated on {version.model.name}"
        moved = f", gated at {version.model.address}" if model and model.address != version.model.address else ""
        return version.prompts, f"version {version.number}{moved}"

    def promoted(self, run: str) -> Version | None:
        return next((self.version(n) for (n,) in self.sql("SELECT number FROM versions WHERE run = ?", run)), None)

    def promote(
        self, run: str, role: Role, domain: Domain, model: Identity, parent: str, prompts: PromptSet
    ) -> Version:
        """Make a run's candidate active, unless the prompts that it beat are no longer the ones in use."""
        with self.transaction():
            active, version = self.active(role, domain), self.promoted(run)
            if version is not None and version == active:
                return version
            current, source = self.prompts(role, domain, model)
            if current.hash != parent:
                raise Refused(
                    f"The {role} baseline has changed since run {run}: it beat {parent[:12]}, but {current.hash[:12]} "
                    f"({source}) is in use now. Evolve again, or roll back first."
                )
            if version is None:
                [(number,)] = self.sql("SELECT count(*) + 1 FROM versions")
                version = Version(
                    number=number,
                    role=role,
                    domain=domain,
                    prompts=prompts,
                    model=model,
                    run=run,
                    parent=parent,
                    replaces=active.number if active else None,
                )
                self.sql("INSERT INTO versions VALUES (?, ?, ?)", number, run, version.model_dump_json())
            self._record("promote", role, domain, version.number)
        return version

    def rollback(self, role: Role, domain: Domain) -> Change:
        with self.transaction():
            if (active := self.active(role, domain)) is None:
                raise InputError(f"The {role} ({domain}) is at its built-in baseline. There is nothing to roll back.")
            return self._record("rollback", role, domain, active.replaces)

    def _record(
        self, action: Literal["promote", "rollback"], role: Role, domain: Domain, version: int | None
    ) -> Change:
        change = Change(action=action, role=role, domain=domain, version=version, at=datetime.now(UTC))
        self.sql("INSERT INTO history (role, domain, change) VALUES (?, ?, ?)", role, domain, change.model_dump_json())
        return change
