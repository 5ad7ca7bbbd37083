"""Exported chat logs: what users asked, and which tool served them. Secrets are taken out as they are read."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evolution.data.cases import NO_TOOL, Case
from evolution.data.rows import problem_key
from evolution.data.secrets import redact
from evolution.data.tables.json_values import json_values
from evolution.data.tables.row import scrubbed
from evolution.errors import InputError

LONGEST_REQUEST = 4000
"""In characters. A longer message is a pasted document, which would be paid for on every call."""


def read_chats(path: Path) -> list[Case]:
    """Each distinct request once. Raises `InputError` if the file holds none."""
    cases: dict[str, Case] = {}
    for text, tool in _requests([message for _, value in json_values(path) for message in _messages(value)]):
        if len(text) <= LONGEST_REQUEST:
            request = redact(scrubbed(text))
            key = problem_key(request)
            cases.setdefault(key, Case(id=key[:12], problem=request, tool=tool))
    if not cases:
        raise InputError(
            f'{path}: there is no message from a user. Give JSON Lines of {{"role": ..., "content": ...}}, '
            'or of {"messages": [...]}.'
        )
    return list(cases.values())


def is_chat_log(path: Path) -> bool:
    return path.suffix.lower() in (".json", ".jsonl", ".ndjson") and any(
        _role(message) == "user" for _, value in json_values(path) for message in _messages(value)
    )


def _messages(value: Any) -> Iterator[dict[str, Any]]:
    """Wherever an export keeps them: one a line, in a list, or under some key."""
    if isinstance(value, dict) and _role(value) and value.keys() & {"content", "value", "text", "tool_calls"}:
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _messages(inner)


def _requests(messages: list[dict[str, Any]]) -> list[tuple[str, str]]:
    """Each user's message, with the first tool that was called before the next."""
    found: list[tuple[str, str]] = []
    for message in messages:
        content = message.get("content") or message.get("value") or message.get("text") or ""
        parts = [part for part in content if isinstance(part, dict)] if isinstance(content, list) else []
        if _role(message) == "user":
            text = content if isinstance(content, str) else "\n".join(str(part.get("text", "")) for part in parts)
            if text.strip():
                found.append((text.strip(), NO_TOOL))
        elif found and found[-1][1] == NO_TOOL:
            found[-1] = found[-1][0], next(_tools([*parts, message.get("tool_calls")]), NO_TOOL)
    return found


def _tools(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for inner in value:
            yield from _tools(inner)
    elif isinstance(value, dict):
        yield from [value["name"]] if isinstance(value.get("name"), str) else _tools(value.get("function"))


def _role(message: dict[str, Any]) -> str:
    role = str(message.get("role") or message.get("from") or message.get("sender") or "").strip().lower()
    return "user" if role == "human" else role
