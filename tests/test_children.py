"""A child process and its parent exchange messages, and each notices when the other has gone."""

import queue

import pytest

from brisca.children import Child

ECHO = """
from brisca.children import pipes_to_parent

parent = pipes_to_parent()
while not isinstance(message := parent.receive(), EOFError):
    print("a library's chatter", flush=True)
    parent.send(message)
"""


@pytest.fixture
def echo(tmp_path, monkeypatch):
    (tmp_path / "echo.py").write_text(ECHO)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with (tmp_path / "errors").open("wb") as errors:
        child, answers = Child("echo", errors=errors), queue.SimpleQueue()
    child.pipes.receive_in_thread(answers.put)
    yield child, answers
    child.end()


def test_what_a_child_prints_stays_out_of_its_messages_and_it_exits_when_its_input_ends(echo, tmp_path):
    child, answers = echo
    for message in ({"long": "x" * 2**20}, None):
        child.pipes.send(message)
        assert answers.get() == message
    child.end(patience=60)
    assert (child.process.returncode, type(answers.get())) == (0, EOFError)
    assert (tmp_path / "errors").read_text() == "a library's chatter\n" * 2


def test_a_message_to_a_dead_child_is_dropped_and_the_parent_learns_of_the_death(echo):
    child, answers = echo
    child.wait_or_kill(0)
    child.pipes.send("too late")
    assert isinstance(answers.get(), EOFError)
