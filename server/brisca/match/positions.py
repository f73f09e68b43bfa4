"""Steps through a replay, and gives the position at each turn."""

from collections.abc import Iterator
from typing import NamedTuple

from brisca.errors import BriscaError, UsageError
from brisca.rules import Action, Match, Round, view_of
from brisca.text import count
from brisca.v1 import match_pb2, referee_pb2, replay_pb2
from brisca.wire.game import action_from_message, rules_from_message
from brisca.wire.turns import seat_seed, turn_to_message


class Step(NamedTuple):
    """One turn of a match, before its move is made."""

    match: Match
    """The state of the match at this turn.

    `walk`, which yields the turns of a replay, reuses and changes this same object, so copy anything that you
    keep.
    """
    position: Round
    """The state of the round before this turn's move.

    `walk`, which yields the turns of a replay, applies the move to this same object when it advances to the
    next turn, even if the move ends the round.
    """
    round: int
    number: int
    """The turn's number within its round. This and `round` both count from 1."""
    seat: int
    move: replay_pb2.Move | None
    action: Action | None
    """The move that was made.

    It and `move` are None on a turn at which the match was forfeited or called off.
    """
    faults: tuple[match_pb2.Fault, ...]
    """The errors, such as a timeout or an illegal move, that the bot made on this turn.

    A valid replay has at most one.
    """


def walk(replay: replay_pb2.Replay) -> Iterator[Step]:
    """Yield each turn of a match, including a last one that was not answered.

    A match in which no cards were dealt has no turns.
    """
    if not replay.rounds:
        return
    faults: dict[tuple[int, int], tuple[match_pb2.Fault, ...]] = {}
    for fault in replay.faults:
        place = (fault.round, fault.moves_made)
        faults[place] = (*faults.get(place, ()), fault)
    try:
        match = Match(rules_from_message(replay.rules), replay.deal_key)
        for round_number, record in enumerate(replay.rounds, 1):
            moves = record.moves if record.HasField("result") else [*record.moves, None]
            for made, move in enumerate(moves):
                position = match.round
                action = None if move is None else action_from_message(move.action)
                its_faults = faults.get((round_number, made), ())
                yield Step(
                    match, position, round_number, made + 1, position.to_move, move, action, its_faults
                )
                if action:
                    match.apply(action)
    except ValueError:
        raise BriscaError(
            f"the replay of match {replay.match_id} breaks the rules: `brisca verify` says where"
        ) from None


def turn_at(replay: replay_pb2.Replay, step: Step) -> referee_pb2.Turn:
    """Rebuild the `Turn` message that asked a bot for its move at `step` of a replay, without its id and time
    limit.

    `step` comes from the generator `walk`. Call this before advancing that generator, which changes the
    position in `step`.
    """
    seed = seat_seed(replay.deal_key, step.seat)
    return turn_to_message(view_of(step.match, step.seat), replay.match_id, seed)


def find_turn(replay: replay_pb2.Replay, round_number: int, move: int) -> referee_pb2.Turn:
    turns: dict[int, int] = {}
    for step in walk(replay):
        if (step.round, step.number) == (round_number, move):
            return turn_at(replay, step)
        turns[step.round] = step.number
    if round_number in turns:
        cause = f"the turns of that round are {round_number}:1 to {round_number}:{turns[round_number]}"
    else:
        cause = f"it has {count(len(turns), 'round')}, counted from 1" if turns else "it never started"
    raise UsageError(f"match {replay.match_id} has no turn {round_number}:{move}: {cause}")
