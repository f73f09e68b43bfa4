"""Scripted matches, against an opponent that plays its first card unless it can exchange or show."""

from dataclasses import dataclass

from brisca.rules import Action, ActionKind, Match, Rules, commitment, view_of
from brisca.v1 import match_pb2
from brisca.v1.referee_pb2 import MatchEnded, MatchStarted, Notice, RoundEnded, Turn
from brisca.wire.game import round_result_to_message, rules_to_message, trick_to_message
from brisca.wire.turns import seat_seed, turn_to_message


@dataclass(frozen=True)
class Scene:
    rules: Rules
    side: int
    deal: int
    least: int
    """The moves that even a slow bot makes. After them the opponent may forfeit, to save time."""


_PLAIN = Rules(rounds_to_win=2, exchange=False)
_SHORT = Rules(rounds_to_win=1, exchange=False)
_SWAPS = Rules(rounds_to_win=1)
_FOUR = Rules(players=4, rounds_to_win=1, exchange=False)
_SHOWS = Rules(rounds_to_win=2, exchange=False, black_hand=True)

# A round is 20 moves for a side, and a search changes its ways as the stock runs out.
PLAY = (Scene(_PLAIN, 0, 1, least=21), Scene(_PLAIN, 1, 2, least=2))
# In deal 15 seat 0 takes the first trick and may exchange, whichever card the bot plays.
EXCHANGE = (Scene(_SWAPS, 1, 15, least=2), Scene(_SWAPS, 0, 15, least=3))
# The seat that leads is dealt the Black Hand: seat 1 in deal 7926, and in pairs seat 2 in deal 10945.
BLACK_HAND = (Scene(_SHOWS, 0, 7926, least=1), Scene(_SHOWS, 1, 7926, least=2))
PLAIN_PAIRS = (Scene(_FOUR, 1, 3, least=20), Scene(_FOUR, 0, 4, least=2))
PAIRS = (PLAIN_PAIRS[0], Scene(Rules(4, 2, exchange=True, black_hand=True), 0, 10945, least=2))


def short(number: int, least: int = 2) -> Scene:
    return Scene(_SHORT, number % 2, 100 + number, least)


class Table:
    """One scene being played. It is always the bot's turn, or over."""

    def __init__(
        self, scene: Scene, match_id: str, bot: str, clock: match_pb2.Clock | None, outbox: list[Notice]
    ) -> None:
        self.scene = scene
        self.match_id = match_id
        self.match = Match(scene.rules, f"{scene.deal:064x}")
        self.moves = 0
        self.over = False
        self.banks = dict.fromkeys(range(scene.side, scene.rules.players, 2), clock.bank_ms if clock else 0)
        """Milliseconds, for each of the bot's seats."""
        self._outbox = outbox
        self._started = MatchStarted(
            seats=[bot if seat in self.banks else "sparring partner" for seat in range(scene.rules.players)],
            rules=rules_to_message(scene.rules),
            clock=clock,
            deal_commitment=commitment(self.match.key),
        )
        self.announce()
        self._play_the_opponent()

    @property
    def seat(self) -> int:
        return self.match.round.to_move

    def announce(self) -> None:
        self._tell(Notice(match_started=self._started))

    def turn(self) -> Turn:
        seed = seat_seed(self.match.key, self.seat)
        return turn_to_message(view_of(self.match, self.seat), self.match_id, seed)

    def move(self, action: Action) -> None:
        self._apply(action)
        self.moves += 1
        self._play_the_opponent()

    def forfeit(self, side: int) -> None:
        self._end(match_pb2.MATCH_ENDING_FORFEIT, 1 - side)

    def _play_the_opponent(self) -> None:
        while not self.over and self.seat not in self.banks:
            actions = self.match.round.legal_actions()
            self._apply(actions[0] if actions[-1].kind == ActionKind.PLAY else actions[-1])

    def _apply(self, action: Action) -> None:
        number = self.match.round_number
        if (played := self.match.apply(action)) and played.result:
            self._tell(
                Notice(
                    round_ended=RoundEnded(
                        round=number,
                        result=round_result_to_message(played.result),
                        tricks=map(trick_to_message, played.tricks),
                    )
                )
            )
        if self.match.winning_side is not None:
            self._end(match_pb2.MATCH_ENDING_PLAYED, self.match.winning_side)

    def _end(self, ending: match_pb2.MatchEnding, winner: int) -> None:
        self.over = True
        result = match_pb2.MatchResult(ending=ending, winning_side=winner, rounds_won=self.match.rounds_won)
        self._tell(Notice(match_ended=MatchEnded(result=result, deal_key=self.match.key)))

    def _tell(self, news: Notice) -> None:
        for seat in self.banks:
            self._outbox.append(Notice(match_id=self.match_id, seat=seat))
            self._outbox[-1].MergeFrom(news)
