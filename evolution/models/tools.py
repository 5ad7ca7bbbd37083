"""Tools for any back end: under names and schemas that providers accept, or written into the prompt."""

import json
import re
from collections.abc import Callable
from typing import Any

from evolution.models.calls import Ask, Reply, Tool, ToolCall, Turn, without_thinking
from evolution.models.wire import storable_json

OPENING = "<tool_call>"
AFTER_NAME = '"arguments"'
"""Where a model that writes its calls as text may be stopped, if only the name is wanted."""

_INSTRUCTION = """You can call the following tools:
<tools>{tools}</tools>

Pick the tools that serve the request. Write the calls as a JSON list in exactly this format, and no other text:
<tool_call>[
{{"name": "tool_name", "arguments": {{"argument": "value"}}}}
]</tool_call>
If no tool fits, leave the list empty."""

_BLOCK = re.compile(r"<tool_call>(.*?)(?:</tool_call>|\Z)", re.DOTALL)
_FIRST_NAME = re.compile(r'<tool_call>[\s\[]*\{\s*"name"\s*:\s*("(?:[^"\\]|\\.)+")')
_TYPES = {"dict": "object", "float": "number", "int": "integer", "str": "string", "bool": "boolean"}
_TYPES |= {"list": "array", "tuple": "array"}

Answer = Callable[[Ask], Reply]


def natively(answer: Answer, ask: Ask) -> Reply:
    """Ask a back end that has tool calling of its own."""
    if not ask.tools:
        return answer(ask)
    aliases = _aliases([tool.name for tool in ask.tools])
    tools = tuple(
        Tool(name=aliases[tool.name], description=tool.description, parameters=_parameters(tool)) for tool in ask.tools
    )
    turns = tuple(turn.model_copy(update={"tool_calls": _renamed(turn.tool_calls, aliases)}) for turn in ask.turns)
    reply = answer(ask.model_copy(update={"tools": tools, "turns": turns}))
    return _with_calls(reply, _renamed(reply.tool_calls, {alias: name for name, alias in aliases.items()}), ask)


def as_text(answer: Answer, ask: Ask) -> Reply:
    """Ask a back end that has none. The tools come first, where a prefix cache finds them."""
    if not ask.tools:
        return answer(ask)
    listed = json.dumps([chat_form(tool) for tool in ask.tools], ensure_ascii=False)
    system = [_INSTRUCTION.format(tools=listed), *(turn.content for turn in ask.turns if turn.role == "system")]
    turns = [Turn(role="system", content="\n\n".join(system))]
    turns += [_written(turn) for turn in ask.turns if turn.role != "system"]
    reply = answer(ask.model_copy(update={"tools": (), "turns": tuple(turns)}))
    text = without_thinking(reply.text)
    if text is None:
        return reply
    try:
        if ask.name_only and (name := _FIRST_NAME.search(text)):
            found = [{"name": json.loads(name[1])}]
        else:
            blocks = [storable_json(json.loads(block)) for block in _BLOCK.findall(text)]
            found = [call for block in blocks for call in (block if isinstance(block, list) else [block])]
        calls = tuple(
            ToolCall(id=f"call_{len(ask.turns)}_{n}", name=call["name"], arguments=call.get("arguments") or {})
            for n, call in enumerate(found)
        )
    except (ValueError, KeyError, TypeError, RecursionError):
        return reply  # The tag stays in the text, and the adapter counts a miss.
    return _with_calls(reply.model_copy(update={"text": _BLOCK.sub("", text).strip()}), calls, ask)


def chat_form(tool: Tool) -> dict[str, Any]:
    """A tool as chat completions list it, which is also how open models saw tools in training."""
    return {"type": "function", "function": tool.model_dump() | {"parameters": _parameters(tool)}}


def _with_calls(reply: Reply, calls: tuple[ToolCall, ...], ask: Ask) -> Reply:
    if ask.name_only and calls:
        return reply.model_copy(update={"tool_calls": (ToolCall(id=calls[0].id, name=calls[0].name),), "whole": True})
    return reply.model_copy(update={"tool_calls": calls})


def _written(turn: Turn) -> Turn:
    if turn.role == "tool":
        return Turn(role="user", content=f"<tool_response>{turn.content}</tool_response>")
    calls = [call.model_dump(include={"name", "arguments"}) for call in turn.tool_calls]
    block = f"{OPENING}{json.dumps(calls, ensure_ascii=False)}</tool_call>" if calls else ""
    return Turn(role=turn.role, content=turn.content + block)


def _aliases(names: list[str]) -> dict[str, str]:
    """A distinct name for each that every provider accepts. One that is fine already stays."""
    aliases = {name: name for name in names if re.fullmatch(r"[A-Za-z_][\w-]{0,63}", name, re.ASCII)}
    for name in names:
        if name not in aliases:
            alias = stem = re.sub(r"[^\w-]+|^(?=[\d-])|^$", "_", name, flags=re.ASCII)[:58]
            for number in range(2, len(names) + 2):
                if alias not in aliases.values():
                    break
                alias = f"{stem}_{number}"
            aliases[name] = alias
    return aliases


def _renamed(calls: tuple[ToolCall, ...], names: dict[str, str]) -> tuple[ToolCall, ...]:
    return tuple(call.model_copy(update={"name": names.get(call.name, call.name)}) for call in calls)


def _parameters(tool: Tool) -> dict[str, Any]:
    return {"type": "object", "properties": {}} | dict(_standard(tool.parameters))


def _standard(schema: Any) -> Any:
    """JSON Schema, from one that may name Python's types."""
    if isinstance(schema, list):
        return [_standard(inner) for inner in schema]
    if not isinstance(schema, dict):
        return schema
    schema = dict(schema)
    if isinstance(kind := schema.get("type"), str):
        schema["type"] = _TYPES.get(kind.lower(), kind.lower())
        if schema["type"] == "any":
            del schema["type"]
        elif schema["type"] == "array":
            schema.setdefault("items", {})
    for key in schema.keys() & {"items", "additionalProperties", "anyOf", "oneOf", "allOf"}:
        schema[key] = _standard(schema[key])
    for key in schema.keys() & {"properties", "$defs"}:
        if isinstance(schema[key], dict):
            schema[key] = {name: _standard(inner) for name, inner in schema[key].items()}
    return schema
