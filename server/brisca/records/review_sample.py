"""Reads a sample of one bot's matches from a database or an export, so that its moves can be analysed."""

import io
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from brisca.config.naming import name_key
from brisca.errors import UsageError
from brisca.match.ids import MatchId
from brisca.match.outcomes import CONTESTED
from brisca.records.export import replays_in
from brisca.records.search import find_matches
from brisca.records.store import Store
from brisca.review.sample import MOST_ROUNDS, DealSample
from brisca.text import listed
from brisca.v1.replay_pb2 import Replay


class Sampled(NamedTuple):
    """A sample of one bot's replays that are to be analysed, with the outcomes of its other matches."""

    bot: str
    replays: list[Replay]
    matches: int
    """The number of the bot's matches from which the replays to analyse were chosen."""
    unread: list[list[bool]]
    """The outcomes of the bot's matches that were not chosen for analysis, including those decided without
    play.

    There is one inner list for each deal. It has True for each match that the bot won, and False for each
    loss.
    """


class _Results:
    """Records whether a bot won each of its matches.

    Only some matches have their moves analysed, but the bot's win rate is computed from all of them.
    """

    def __init__(self) -> None:
        self._by_deal: defaultdict[tuple[str, bool], list[bool]] = defaultdict(list)

    def add(self, deal_id: str, *, contested: bool, won: bool) -> None:
        self._by_deal[deal_id, contested].append(won)

    def outside(self, sample: DealSample[Any]) -> list[list[bool]]:
        return [
            won for (deal, contested), won in self._by_deal.items() if not (contested and sample.has(deal))
        ]


def from_store(store: Store, bot: str, entered: Mapping[int, int], most_rounds: int = MOST_ROUNDS) -> Sampled:
    """Read some of the bot's replays from the database, so that their moves can be analysed.

    They are chosen from the matches that count toward the standings. `entered` maps the id of each tournament
    to read to the bot's number in that tournament.
    """
    sample, results = DealSample[MatchId](most_rounds), _Results()
    for tournament, number in entered.items():
        out = {one.number for one in store.entrants(tournament) if one.disqualified is not None}
        for result in find_matches(store, tournament, bot=number, left_out=() if number in out else out):
            deal_id, contested = result.match_id.deal_id, result.ending in CONTESTED
            results.add(deal_id, contested=contested, won=result.winner == number)
            if contested and sample.wants(deal_id):
                sample.add(deal_id, max(result.rounds0 + result.rounds1, 1), result.match_id)
    replays = [replay for one in sample.items() if (replay := store.replay(one)) and replay.rounds]
    return Sampled(bot, replays, sample.matches, results.outside(sample))


def from_export(file: io.BufferedReader, name: str, bot: str) -> Sampled:
    sample, results, names = DealSample[Replay](), _Results(), dict[str, str]()
    for replay in replays_in(file, name):
        names.update((name_key(seat), seat) for seat in replay.seats if name_key(seat) not in names)
        if (own := names.get(name_key(bot))) in replay.seats[:2] and replay.result.HasField("winning_side"):
            if len(replay.seats) != replay.rules.players:
                raise UsageError(f"{name}: match {replay.match_id} has a wrong number of seats")
            contested = replay.result.ending in CONTESTED and bool(replay.rounds)
            results.add(
                replay.deal_id, contested=contested, won=replay.seats[replay.result.winning_side % 2] == own
            )
            if contested and sample.wants(replay.deal_id):
                sample.add(replay.deal_id, max(sum(replay.result.rounds_won), 1), replay)
    if not names:
        raise UsageError(f"{name} is not an export of matches: none of its lines says which bots played")
    if name_key(bot) not in names:
        raise UsageError(
            f"no bot in {name} is named {bot}. The bots are {listed(sorted(names.values()), 12)}."
        )
    return Sampled(names[name_key(bot)], sample.items(), sample.matches, results.outside(sample))
