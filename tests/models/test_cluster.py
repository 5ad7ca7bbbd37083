"""What needs no cluster. scripts/bench_ray.py runs a real one."""

import socket
import sys

import pytest

from evolution.errors import Failure, InputError
from evolution.models.cluster import join
from evolution.settings import Settings


def test_an_address_where_nothing_listens_is_named_at_once():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(Failure, match=r"Cannot join .* Check --ray"):
            join(f"127.0.0.1:{unused.getsockname()[1]}")


def test_without_the_extra_the_remedy_is_given(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(InputError, match=r"prompt-evolution\[ray\]"):
        join("auto")


def test_an_address_needs_a_port():
    with pytest.raises(InputError, match="ray"):
        Settings.load(ray="local")
