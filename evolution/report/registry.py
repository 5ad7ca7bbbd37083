"""The registry in the terminal."""

from collections.abc import Iterator, Sequence
from typing import Any, get_args

from rich.console import RenderableType

from evolution.data.rows import Domain
from evolution.prover.roles import ROLES
from evolution.report.text import table
from evolution.store.patches import Patch
from evolution.store.registry import Change, Registry, Version


def version_name(number: int | None) -> str:
    return "the baseline" if number is None else f"version {number}"


def shipped(done: Version | Change | Patch) -> tuple[dict[str, Any], str]:
    """What a promotion or a rollback did, for programs and for people."""
    if isinstance(done, Patch):
        verb = "Restored" if done.undone else "Patched"
        return patch_standing(done), f"{verb} the {done.text.kind} {done.text.name} in {done.repo}/{done.path}."
    if isinstance(done, Change):
        return dict(done), f"The {done.role} ({done.domain}) is back at {version_name(done.version)}."
    facts = {"run": done.run, "role": done.role, "version": done.number, "hash": done.prompts.hash}
    return facts, f"The {done.role} ({done.domain}) is now version {done.number}."


def patch_standing(patch: Patch) -> dict[str, Any]:
    return patch.text.model_dump(include={"kind", "name"}) | patch.model_dump(exclude={"text", "parts"})


def patches_view(patches: Sequence[Patch]) -> Iterator[RenderableType]:
    rows = [
        (
            f"{p.applied:%Y-%m-%d %H:%M}",
            f"{p.text.kind} {p.text.name}",
            "undone" if p.undone else "applied",
            p.repo,
            p.run,
        )
        for p in patches
    ]
    if rows:
        yield ""
        yield table(("When (UTC)", "Patch", "", "Repository", "Run"), rows)


def standings(registry: Registry) -> Iterator[dict[str, Any]]:
    history = registry.history()
    for domain in get_args(Domain):
        for role in ROLES:
            active = registry.active(role, domain)
            yield {
                "role": role,
                "domain": domain,
                "version": active and active.number,
                "hash": registry.prompts(role, domain, None)[0].hash,
                "model": active and active.model.name,
                "run": active and active.run,
                "history": [change for change in history if (change.role, change.domain) == (role, domain)],
            }


def view(registry: Registry) -> Iterator[RenderableType]:
    yield table(
        ("Role", "Domain", "Active", "Hash", "Gated on"),
        (
            (s["role"], s["domain"], version_name(s["version"]), s["hash"][:12], s["model"] or "")
            for s in standings(registry)
        ),
    )
    rows = []
    for change in registry.history():
        version = None if change.version is None else registry.version(change.version)
        origin = f"run {version.run}, which beat {version.parent[:12]}" if version else ""
        what = f"{change.action} {change.role} ({change.domain}) to {version_name(change.version)}"
        rows.append((f"{change.at:%Y-%m-%d %H:%M}", what, origin))
    if rows:
        yield ""
        yield table(("When (UTC)", "Change", "From"), rows)
