"""One match in this process, whose seats are played by functions, by `Bot` classes or by the caller."""

from collections.abc import Sequence

from brisca.rules import Action, Match, view_of
from brisca.wire.turns import seat_seed
from brisca_bot.bot import Bot
from brisca_bot.choices import Choose, action_of
from brisca_bot.turn import TurnOfView


class LocalMatch:
    """Plays one match in this process, by asking each side's bot for its moves.

    Each item of `sides` is a function, a `Bot` class, or None. For a side that is None, the caller makes the
    moves with `apply`.
    """

    def __init__(
        self, match_id: str, match: Match, sides: Sequence[Choose | type[Bot] | None], names: tuple[str, ...]
    ) -> None:
        self.match = match
        self._id, self._names = match_id, names
        seats = range(match.rules.players)
        self._seeds = [seat_seed(match.key, seat) for seat in seats]
        self._choosers: list[Choose | None] = []
        self._instances: list[Bot] = []
        for seat in seats:
            bot = sides[seat % 2]
            if isinstance(bot, type):
                self._instances.append(instance := bot())
                instance.match_started(seat, names * (len(seats) // 2), match.rules)
                bot = instance.choose
            self._choosers.append(bot)

    def play_on(self) -> int | None:
        """Let the bots move until the match ends, or until it is the turn of a side that has no bot.

        Return the winning side, or None if the match is not over.
        """
        match = self.match
        while (
            match.winning_side is None and (choose := self._choosers[seat := match.round.to_move]) is not None
        ):
            turn = TurnOfView(view_of(match, seat), self._id, self._seeds[seat])
            try:
                self.apply(action_of(choose(turn)))
            except Exception as error:
                error.add_note(f"That was bot {self._names[seat % 2]} in match {self._id}, at {turn!r}")
                raise
        return match.winning_side

    def apply(self, action: Action) -> None:
        """Make a move for the seat whose turn it is."""
        played = self.match.apply(action)
        if played and played.result:
            for instance in self._instances:
                instance.round_ended(played.result, played.tricks)
            if self.match.winning_side is not None:
                self.end(self.match.winning_side)

    def end(self, winning_side: int) -> None:
        """Tell the bots that the match is over.

        Call this only if a side forfeits. When a match is played to its end, the bots are told automatically.
        """
        for instance in self._instances:
            instance.match_ended(winning_side)
