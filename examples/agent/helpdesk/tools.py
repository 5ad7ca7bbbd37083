"""The tools that the agent is offered."""

import json
from pathlib import Path
from typing import Any

TOOLS: dict[str, dict[str, Any]] = {}

SEARCH_TICKETS_SCHEMA = {
    "name": "search_tickets",
    "description": "Search for things.",
    "parameters": {
        "type": "object",
        "properties": {
            "query": {"type": "string", "description": "The query."},
            "status": {"type": "string", "enum": ["open", "closed"], "description": "Only tickets in this state."},
        },
        "required": ["query"],
    },
}

SEARCH_ARTICLES_SCHEMA: dict[str, Any] = {
    "name": "search_articles",
    "description": (
        "Search the public help articles for how-to guides and shop policies, such as "
        "fitting a bulb, the warranty or the countries that the shop delivers to."
    ),
    "parameters": {
        "type": "object",
        "properties": {"query": {"type": "string", "description": "A few words on the topic."}},
        "required": ["query"],
    },
}

TRACK_PARCEL_DESCRIPTION = "Find where a parcel is now and when the carrier expects to deliver it."

ORDER_TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "get_order",
            "description": "Gets the data.",
            "parameters": {
                "type": "object",
                "properties": {"order_id": {"type": "string", "description": "The id."}},
                "required": ["order_id"],
            },
        },
    },
    {
        "type": "function",
        "function": {
            "name": "track_parcel",
            "description": TRACK_PARCEL_DESCRIPTION,
            "parameters": {
                "type": "object",
                "properties": {"order_id": {"type": "string", "description": "An order number, such as F-1042."}},
                "required": ["order_id"],
            },
        },
    },
]


def register(schema: dict[str, Any]) -> None:
    TOOLS[schema["name"]] = schema


register(SEARCH_TICKETS_SCHEMA)
register(SEARCH_ARTICLES_SCHEMA)
register(
    {
        "name": "escalate",
        "description": "Hand the conversation to a member of staff, when the customer asks for a person.",
        "parameters": {
            "type": "object",
            "properties": {"reason": {"type": "string", "description": "Why a person is needed."}},
            "required": ["reason"],
        },
    }
)
for tool in [*ORDER_TOOLS, *json.loads(Path(__file__).with_name("billing.json").read_text(encoding="utf-8"))]:
    register(tool.get("function", tool))
