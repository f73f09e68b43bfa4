"""Measures how much luck each deal and each draw brought to a finished match."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from math import comb
from typing import Any, NamedTuple

import numpy as np

from brisca.evaluation.array_rules import NONE, index
from brisca.evaluation.luck import Positions, chances, luck, luck_network
from brisca.match.positions import walk
from brisca.rules import DECK, Card, Round, Suit, shuffled_deck
from brisca.rules.round import HAND_SIZE
from brisca.v1.replay_pb2 import Replay

_TRICKS_AT_ONCE = 400
_INDEX = {trump: {card: index(card, trump) for card in DECK} for trump in Suit}


class TrickStart(NamedTuple):
    """The state of a match as a trick begins, just after the cards were dealt or drawn.

    `chance` is side 0's chance of winning the match.
    """

    round: int
    moves: int
    """How many moves had been made in the round."""
    chance: float
    luck: float
    """The change in side 0's chance of winning the match that is due to the cards just dealt or drawn."""


class _Seen(NamedTuple):
    """The position at the start of a trick, prepared for the neural network that measures luck."""

    replay: int
    round: int
    moves: int
    ends: tuple[float, float]
    """Side 0's chance of winning the match, for each of the two ways in which this round can end.

    The first value applies if the side that leads this trick loses the round, and the second if it wins.
    """
    position: tuple[Any, ...]
    drawn: list[int]


@cache
def match_chance(rounds_to_win: int, rounds_won: tuple[int, int]) -> float:
    """Side 0's chance of winning the match from this score, if each remaining round is an even chance.

    >>> match_chance(3, (2, 0)), match_chance(3, (1, 3)), match_chance(3, (3, 2))
    (0.875, 0.0, 1.0)
    """
    needs, rival_needs = (rounds_to_win - won for won in rounds_won)
    most = needs + rival_needs - 1
    return float(sum(comb(most, won) for won in range(needs, most + 1)) / 2**most)


def match_lucks(replays: Sequence[Replay]) -> list[float]:
    """Return, for each replay, how much the luck of the cards added to side 0's chance of winning the match.

    The luck of every deal and draw is added up, until the match's last move or its forfeit.
    """
    return [sum(start.luck for start in starts) for starts in trick_starts(replays)]


def trick_starts(replays: Sequence[Replay]) -> list[list[TrickStart]]:
    found: list[list[TrickStart]] = [[] for _ in replays]
    every = (seen for number, replay in enumerate(replays) for seen in _seen_in(number, replay))
    while some := list(islice(every, _TRICKS_AT_ONCE)):
        alike = defaultdict(list)
        for seen in some:
            alike[replays[seen.replay].rules.players, len(seen.drawn)].append(seen)
        for (players, _), group in alike.items():
            network = luck_network(players)
            positions = Positions(*map(np.array, zip(*(seen.position for seen in group), strict=True)))
            lucks = luck(network, positions, np.array([seen.drawn for seen in group]))
            for seen, chance, gain in zip(
                group, chances(network, positions).tolist(), lucks.tolist(), strict=True
            ):
                lost, won = seen.ends
                found[seen.replay].append(
                    TrickStart(seen.round, seen.moves, lost + chance * (won - lost), gain * (won - lost))
                )
    return list(map(sorted, found))


def _seen_in(number: int, replay: Replay) -> Iterator[_Seen]:
    trick, stock = (0, 0), list[Card]()
    for step in walk(replay):
        position, rules, (first, second) = step.position, step.match.rules, step.match.rounds_won
        if trick != (trick := (step.round, len(position.tricks))):
            size = rules.players * (1 if position.tricks else HAND_SIZE)
            # The cards must be in the order in which they came, or each would not be a fair pick from the
            # rest.
            came = stock[:0:-1] if position.tricks else shuffled_deck(replay.deal_key, step.round)
            drawn = [*(_INDEX[position.trump][card] for card in came[:size]), *[NONE] * size][:size]
            lost, won = (
                match_chance(rules.rounds_to_win, score)
                for score in ((first, second + 1), (first + 1, second))
            )
            ends = (won, lost) if position.leader % 2 else (lost, won)
            yield _Seen(number, step.round, step.number - 1, ends, _fields(position), drawn)
        stock = position.stock[:]


def _fields(position: Round) -> tuple[Any, ...]:
    """Convert a position to a tuple that has one value for each field of `evaluation.luck.Positions`, in
    order.
    """
    players, indexes = position.rules.players, _INDEX[position.trump]
    seats = [(position.leader + step) % players for step in range(players)]
    return (
        [sum(1 << indexes[card] for card in position.hands[seat]) for seat in seats],
        sum(1 << indexes[card] for card in position.stock[1:]),
        indexes[position.face_up] if position.stock else NONE,
        [position.points[seat % 2] for seat in seats[:2]],
        [int(position.has_won_a_trick(seat)) for seat in seats],
        int(position.rules.exchange),
        len(position.tricks),
    )
