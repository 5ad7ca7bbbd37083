"""Keep keys out of replies, records and messages."""

import re
from collections.abc import Mapping

from evolution.errors import InputError

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)


class Secrets:
    """The keys in an environment. A number or a short word is no key, and may be ordinary text."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        values = {value.strip() for name, value in environment.items() if _SECRET_NAME.search(name)}
        keys = (v for v in values if len(v) >= (16 if v.isalpha() else 8) and v.strip("0123456789._"))
        self._longest_first = sorted(keys, key=len, reverse=True)

    def redact(self, text: str) -> str:
        for secret in self._longest_first:
            text = text.replace(secret, "[redacted]")
        return text

    def refuse_in(self, command: str) -> None:
        if self.redact(command) != command:
            raise InputError("A command is recorded, so it may not hold a key. Let the program read a variable.")


def refuse_login(address: str) -> None:
    if "@" in address or "?" in address:
        raise InputError("A server's address is recorded, so it may not hold a login or a query. Use a key variable.")
