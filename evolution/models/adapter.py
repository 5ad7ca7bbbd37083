"""A compact DSPy adapter: plain-text fields, demos as chat turns, and the stable text first."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import dspy
from dspy import lm15
from dspy.adapters import Prompt

from evolution.models import wire
from evolution.models.calls import without_thinking
from evolution.models.tools import OPENING


class Miss(Exception):
    """A reply that was cut off or cannot be read. It counts against the prompt."""

    def __init__(self, reason: str, reply: str) -> None:
        super().__init__(reason)
        self.reply = reply
        self.signature: Any = None
        self.inputs: Mapping[str, Any] = {}


class CompactAdapter(dspy.Adapter):
    """Fields are `Label: text`, with no escaping, so LaTeX arrives intact. A lone output is the whole reply.

    With `config={"tools": (Tool, ...)}` the prediction also has `tool_calls`, and its fields may be empty.
    Add `"name_only": True` if only the name of the first tool called is wanted.
    """

    def __call__(
        self, lm: Any, lm_kwargs: dict[str, Any], signature: Any, demos: list[Any], inputs: dict[str, Any]
    ) -> list[dict[str, Any]]:
        prompt, options = self.format(signature, demos, inputs), lm.kwargs | lm_kwargs
        config = lm15.Config(
            max_tokens=options["max_tokens"],
            temperature=options["temperature"],
            logprobs=options.get("top_logprobs"),
            extensions={"name_only": True} if options.get("name_only") else None,
        )
        tools = wire.to_tools(options.get("tools", ()))
        response = lm(
            lm15.Request(model=lm.model, system=prompt.system, messages=prompt.messages, tools=tools, config=config)
        )
        turn = wire.to_turn(response.message)
        text = turn.content
        try:
            if response.finish_reason != "stop":
                raise Miss("The reply was cut off. It must be shorter.", text)
            if "tools" not in options:
                fields = self.parse(signature, text)
            elif OPENING in text and not turn.tool_calls:
                raise Miss("The reply's tool call cannot be read.", text)
            else:
                fields = dict.fromkeys(signature.output_fields, "") | _fields(signature, text)
                fields["tool_calls"] = turn.tool_calls
        except Miss as miss:
            miss.signature, miss.inputs = signature, inputs
            raise
        return [fields | {"logprobs": response.logprobs} if response.logprobs else fields]

    def format(self, signature: Any, demos: Sequence[Any], inputs: Mapping[str, Any]) -> Any:
        outputs = signature.output_fields
        system = signature.instructions
        if len(outputs) > 1:
            forms = {name: _description(field) for name, field in outputs.items()}
            system += f"\n\nReply in this form:\n{_labelled(outputs, forms)}"
        messages = []
        for demo in demos:
            if all(demo.get(name) for name in outputs):
                answer = _labelled(outputs, demo) if len(outputs) > 1 else str(demo[next(iter(outputs))])
                messages += [lm15.Message.user(_labelled(signature.input_fields, demo)), lm15.Message.assistant(answer)]
        return Prompt(system=system, messages=[*messages, lm15.Message.user(_labelled(signature.input_fields, inputs))])

    def parse(self, signature: Any, completion: str) -> dict[str, Any]:
        fields = _fields(signature, completion)
        if missing := [name for name in signature.output_fields if not fields.get(name)]:
            raise Miss(f"The reply has no {missing[0].replace('_', ' ')}.", completion)
        return fields


def _fields(signature: Any, completion: str) -> dict[str, Any]:
    text = without_thinking(completion)
    if text is None:
        raise Miss("The reply never finished thinking.", completion)
    names = list(signature.output_fields)
    label = rf"[*#_ ]*({'|'.join(name.replace('_', '[_ ]') for name in names)})[*_ ]*:(?:\*\*)?"
    if len(names) == 1:
        return {names[0]: re.sub(rf"\A{label}", "", text, flags=re.IGNORECASE).strip()}
    _, *pieces = re.split(rf"^{label}", text, flags=re.IGNORECASE | re.MULTILINE)
    return {n.lower().replace(" ", "_"): v.strip() for n, v in zip(pieces[::2], pieces[1::2], strict=True)}


def _labelled(names: Mapping[str, Any], values: Mapping[str, Any]) -> str:
    """Empty fields are left out: they would only cost tokens."""
    texts = ((name.replace("_", " ").capitalize(), str(values[name])) for name in names if values.get(name))
    return "\n".join(f"{label}:\n{text}" if "\n" in text else f"{label}: {text}" for label, text in texts)


def _description(field: Any) -> str:
    description = field.json_schema_extra.get("desc", "")
    return "..." if not description or description.startswith("${") else f"<{description}>"
