import os

import pytest

from brisca.errors import UsageError
from brisca.scheduler.workers.ray import connection


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    def refuse(*_):
        raise OSError("no network in this test")

    monkeypatch.setattr(connection.socket, "create_connection", refuse)
    monkeypatch.setattr(connection.importlib.util, "find_spec", lambda _: object())
    monkeypatch.setattr(os, "environ", {})


@pytest.mark.parametrize(
    ("address", "mode", "words"),
    [
        ("head.invalid:6379", None, "needs Ray's token"),
        ("head.invalid:6379", "tokn", "needs Ray's token"),
        ("auto", None, "needs Ray's token"),
        ("head.invalid:6379", "token", "no network in this test"),
        ("head.invalid:6379", "disabled", "no network in this test"),
        ("127.0.0.1:6379", None, "no network in this test"),
    ],
)
def test_a_cluster_beyond_loopback_needs_a_token_or_an_explicit_choice(address, mode, words):
    if mode:
        os.environ["RAY_AUTH_MODE"] = mode
    with pytest.raises(UsageError, match=words), connection.connect(address):
        pass
