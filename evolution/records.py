"""The base of every record, and the one way in which values are hashed."""

import hashlib
import json
from typing import Any

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """An immutable value that rejects unknown fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def canonical(value: Any) -> str:
    """JSON text that is the same for equal values, records included."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), default=lambda r: r.model_dump(mode="json"))


def digest(*values: Any) -> str:
    """The SHA-256 of the values' canonical JSON."""
    return hashlib.sha256(canonical(values).encode()).hexdigest()
