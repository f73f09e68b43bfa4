import pytest

from brisca.v1 import arena_pb2
from tests.arena.support import Arena

SETTINGS = """
rules.rounds_to_win = 1
clock.move = "none"
practice = { matches = 4, per_hour = 6 }
"""


@pytest.fixture(scope="session")
def shared_arena(tmp_path_factory):
    flags = ("--metrics", "127.0.0.1:0", "--web", "127.0.0.1:0")
    with Arena(tmp_path_factory.mktemp("shared") / "arena", *flags, settings=SETTINGS) as arena:
        yield arena


@pytest.fixture
def arena(shared_arena):
    """One for all these tests, so each gives its bots names of its own. It leaves nothing playing."""
    yield shared_arena
    for tournament in shared_arena.call("ListTournaments").tournaments:
        if tournament.state == arena_pb2.TOURNAMENT_STATE_RUNNING:
            shared_arena.call("CancelTournament", tournament=str(tournament.id))
    while shared_arena.players:
        shared_arena.players.pop().leave()
