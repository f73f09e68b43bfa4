"""Tournaments that want the same bots at once."""

import pytest

from tests.arena.support import always
from tests.e2e.support import wait_for

ENDLESS = 1_000_000


def test_a_tournament_is_played_beside_endless_ones_that_keep_its_narrow_bots_busy(arena):
    """Its two bots are never free at the same moment, unless one waits for the other."""
    for name in ("narrow-a", "narrow-b", "narrow-c", "narrow-d"):
        arena.connect(name, matches_at_once=1)
    endless = [arena.create("narrow-a", "narrow-b", matches=ENDLESS)]
    endless.append(arena.create("narrow-c", "narrow-d", matches=ENDLESS))
    wait_for(lambda: all(map(arena.stored, endless)))

    final = arena.create("narrow-a", "narrow-c", matches=4)

    wait_for(lambda: arena.stored(final) == 4, seconds=40)


def test_a_cap_on_matches_at_once_holds_beside_a_tournament_that_has_none(arena):
    ana, _ = arena.connect("cap-ana", matches_at_once=4, parallel_turns=4), arena.connect("cap-bo")
    endless = arena.create("cap-ana", "cap-bo", matches=ENDLESS)
    wait_for(lambda: arena.stored(endless) > 4)

    final = arena.create("cap-ana", "cap-bo", matches=4, matches_at_once=1)

    wait_for(lambda: arena.stored(final) == 4, seconds=40)
    playing, beside = set(), []
    for notice in list(ana.notices):
        if notice.HasField("match_started"):
            playing.add(notice.match_id)
        elif notice.HasField("match_ended"):
            playing.remove(notice.match_id)
        beside.append((any(match.startswith(f"t{final}-") for match in playing), len(playing)))
    assert {matches for capped, matches in beside if capped} == {1}
    assert max(matches for _, matches in beside) > 1


@pytest.mark.parametrize("width", [1, 4])
def test_two_tournaments_of_the_same_bots_advance_together(arena, width):
    names = [f"even{width}-{letter}" for letter in "ab"]
    players = [
        arena.connect(name, matches_at_once=width, parallel_turns=width, holds=always) for name in names
    ]
    both = [arena.create(*names, matches=ENDLESS) for _ in range(2)]
    for player in players:
        player.holds = None

    wait_for(lambda: len(players[0].started()) >= 24)

    second = [match for match in players[0].started()[:24] if match.startswith(f"t{both[1]}-")]
    assert 8 <= len(second) <= 16


def test_a_lost_bet_on_a_bots_speed_ends_with_its_tournaments(arena):
    ana, _ = arena.connect("pin-ana"), arena.connect("pin-bo")
    clock = {"move": {"seconds": 1}, "bank": {"seconds": 0}}

    def pins():
        return sum(event["bot"] == "pin-ana" for event in arena.events("pinned"))

    def widest(prefix):
        playing = most = 0
        for notice in (notice for notice in list(ana.notices) if notice.match_id.startswith(prefix)):
            playing += notice.HasField("match_started") - notice.HasField("match_ended")
            most = max(most, playing)
        return most

    ana.holds = lambda _: ana.batch > 1 and not pins()
    first = arena.create("pin-ana", "pin-bo", matches=ENDLESS, clock=clock)
    wait_for(pins)
    arena.call("CancelTournament", tournament=first)

    second = arena.create("pin-ana", "pin-bo", matches=ENDLESS)
    wait_for(lambda: widest(f"t{second}-") > 1)
