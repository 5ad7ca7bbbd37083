"""The base of every record, and the one way in which values are hashed."""

import hashlib
import json
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError


class Record(BaseModel):
    """An immutable value that rejects unknown fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def optional(default: Any) -> Any:
    """A field that is neither stored nor hashed while it is empty."""
    return Field(default=default, exclude_if=lambda value: not value)


def storable(text: str) -> str:
    """JSON and file names can carry half of a surrogate pair, which no record can."""
    return text.encode(errors="replace").decode()


def canonical(value: Any) -> str:
    """JSON text that is the same for equal values, records included."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), default=lambda r: r.model_dump(mode="json"))


def digest(*values: Any) -> str:
    """The SHA-256 of the values' canonical JSON."""
    return hashlib.sha256(canonical(values).encode()).hexdigest()


def first_fault(error: ValidationError) -> str:
    """The first field that is wrong, and why. Its value is left out, since it may be a secret."""
    fault = error.errors()[0]
    return f"{'.'.join(map(str, fault['loc'])) or 'content'}: {fault['msg']}"
