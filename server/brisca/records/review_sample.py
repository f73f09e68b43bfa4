"""Reading the matches of one bot that a review takes, from a folder or from an export."""

import io
from collections.abc import Mapping
from typing import NamedTuple

from brisca.config.naming import name_key
from brisca.errors import UsageError
from brisca.match.ids import MatchId
from brisca.match.outcomes import CONTESTED
from brisca.records.export import replays_in
from brisca.records.search import find_matches
from brisca.records.store import Store
from brisca.review.sample import MOST_ROUNDS, Sample
from brisca.text import listed
from brisca.v1.replay_pb2 import Replay


class Sampled(NamedTuple):
    bot: str
    replays: list[Replay]
    matches: int
    """Those that they were chosen from."""


def from_store(store: Store, bot: str, entered: Mapping[int, int], most_rounds: int = MOST_ROUNDS) -> Sampled:
    """`entered` has the bot's number in each tournament. Matches against a disqualified bot are left out."""
    sample = Sample[MatchId](most_rounds)
    for tournament, number in entered.items():
        out = {one.number for one in store.entrants(tournament) if one.disqualified is not None} - {number}
        for result in find_matches(store, tournament, bot=number):
            match_id = result.match_id
            if (
                result.ending in CONTESTED
                and out.isdisjoint(match_id[1:3])
                and sample.wants(match_id.deal_id)
            ):
                sample.add(match_id.deal_id, max(result.rounds0 + result.rounds1, 1), match_id)
    return Sampled(
        bot,
        [replay for one in sample.items() if (replay := store.replay(one)) and replay.rounds],
        sample.matches,
    )


def from_export(file: io.BufferedReader, name: str, bot: str) -> Sampled:
    sample, names = Sample[Replay](), dict[str, str]()
    for replay in replays_in(file, name):
        names.update((name_key(seat), seat) for seat in replay.seats if name_key(seat) not in names)
        if (
            names.get(name_key(bot)) in replay.seats[:2]
            and replay.result.ending in CONTESTED
            and replay.rounds
        ):
            if len(replay.seats) != replay.rules.players:
                raise UsageError(f"{name}: match {replay.match_id} has a wrong number of seats")
            if sample.wants(replay.deal_id):
                sample.add(replay.deal_id, max(sum(replay.result.rounds_won), 1), replay)
    if not names:
        raise UsageError(f"{name} is not an export of matches: none of its lines says which bots played")
    if name_key(bot) not in names:
        raise UsageError(
            f"no bot in {name} is named {bot}. The bots are {listed(sorted(names.values()), 12)}."
        )
    return Sampled(names[name_key(bot)], sample.items(), sample.matches)
