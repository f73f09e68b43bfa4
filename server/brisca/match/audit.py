"""Checks a replay by dealing it and playing its moves again under the rules."""

import re
from collections import Counter, deque
from collections.abc import Sequence

from brisca.match.ids import MatchId
from brisca.match.scoresheet import FORMAT_VERSION, FinishedMatch, Scoresheet, walkover
from brisca.match.settings import MatchSettings, ScheduledMatch, cheapest_play
from brisca.rules import IllegalAction, Match, RoundResult, commitment
from brisca.v1 import game_pb2, match_pb2, replay_pb2
from brisca.wire.game import MalformedAction, action_from_message, round_result_to_message, rules_from_message

_KEY = re.compile("[0-9a-f]{64}")
_FAULT_KINDS = frozenset(match_pb2.FaultKind.values()) - {match_pb2.FAULT_KIND_UNSPECIFIED}
_ROUND_ENDINGS = {
    game_pb2.ROUND_ENDING_POINTS: "on points",
    game_pb2.ROUND_ENDING_LAST_TRICK: "by the last trick",
    game_pb2.ROUND_ENDING_BLACK_HAND: "by a Black Hand",
}
_MATCH_ENDINGS: dict[int, str] = {
    match_pb2.MATCH_ENDING_PLAYED: "in play",
    match_pb2.MATCH_ENDING_FORFEIT: "by forfeit",
    match_pb2.MATCH_ENDING_WALKOVER: "by walkover",
    match_pb2.MATCH_ENDING_VOID: "void",
}


class WrongStep(Exception):
    """Describes the first thing in a replay that cannot have happened."""

    def __init__(self, step: str, what: str) -> None:
        super().__init__(f"{step}: {what}")


def audit(replay: replay_pb2.Replay) -> FinishedMatch:
    """Play a replay's moves again, and return the match as the referee would have recorded it.

    Raises WrongStep if the replay differs from that record.
    """
    settings, scheduled = _heading(replay)
    result = replay.result
    if result.ending in (match_pb2.MATCH_ENDING_WALKOVER, match_pb2.MATCH_ENDING_VOID):
        if replay.deal_key or replay.deal_commitment or replay.rounds or replay.faults:
            raise WrongStep("result", "it says that the match never started, but cards were dealt")
        winner = _winning_side(result)
        if result.ending == match_pb2.MATCH_ENDING_WALKOVER and winner not in (0, 1):
            raise WrongStep("result", "a walkover is won by side 0 or side 1")
        present = result.ending == match_pb2.MATCH_ENDING_WALKOVER
        finished = walkover(settings, scheduled, (present and winner == 0, present and winner == 1))
    else:
        if not _KEY.fullmatch(replay.deal_key):
            raise WrongStep("deal key", "it is not 64 lower-case hex digits")
        if commitment(replay.deal_key) != replay.deal_commitment:
            raise WrongStep("deal key", "its SHA-256 is not the commitment that the seats were sent")
        finished = _Replaying(replay, settings, scheduled).play()
    claimed = (result.ending, _winning_side(result), tuple(result.rounds_won))
    true = (finished.ending, finished.winning_side, finished.rounds_won)
    if claimed != true:
        raise WrongStep(
            "result", f"it says {_match_outcome(*claimed)}, but play gives {_match_outcome(*true)}"
        )
    return finished


def _heading(replay: replay_pb2.Replay) -> tuple[MatchSettings, ScheduledMatch]:
    if not 1 <= replay.format_version <= FORMAT_VERSION:
        raise WrongStep("heading", f"format_version is {replay.format_version}, not 1 to {FORMAT_VERSION}")
    try:
        match_id = MatchId.parse(replay.match_id)
        rules = rules_from_message(replay.rules)
    except ValueError as error:
        raise WrongStep("heading", str(error)) from None
    if (replay.deal_id, replay.leg) != (match_id.deal_id, match_id.leg):
        raise WrongStep("heading", f"deal_id {replay.deal_id!r} and leg {replay.leg} do not fit the match id")
    seats = list(replay.seats)
    if len(set(seats)) != 2 or seats != seats[:2] * (rules.players // 2):
        raise WrongStep(
            "heading", f"the seats are not those of two bots, alternating, and {rules.players} players"
        )
    settings = MatchSettings(replay.tournament, rules, strikes=replay.strikes)
    return settings, ScheduledMatch(
        replay.match_id, (seats[0], seats[1]), replay.deal_key, replay.deal_id, replay.leg
    )


class _Replaying:
    """Plays a replay's moves and faults again, and records them afresh for comparison with the original."""

    def __init__(self, replay: replay_pb2.Replay, settings: MatchSettings, scheduled: ScheduledMatch) -> None:
        self._replay = replay
        self._match = Match(settings.rules, scheduled.key)
        self._sheet = Scoresheet(settings, scheduled)
        self._faults = deque(replay.faults)
        self._struck: Counter[int] = Counter()

    def play(self) -> FinishedMatch:
        match, sheet = self._match, self._sheet
        ending, winner = match_pb2.MATCH_ENDING_PLAYED, None
        for number, record in enumerate(self._replay.rounds, 1):
            if winner is not None:
                raise WrongStep(f"round {number}", "the match was over before it")
            result = self._play_round(number, record)
            winner = match.winning_side
            if result is None:
                ending, winner = match_pb2.MATCH_ENDING_FORFEIT, 1 - match.round.to_move % 2
            sheet.end_round(result)
        if winner is None:
            raise WrongStep(f"round {match.round_number}", "it is missing, and no side has won the match yet")
        if self._faults:
            fault = self._faults[0]
            raise WrongStep(
                _step(fault.round, fault.moves_made), "a fault is recorded there, out of order or on no turn"
            )
        return sheet.finish(ending, winner, match.rounds_won)

    def _play_round(self, number: int, record: replay_pb2.RoundRecord) -> RoundResult | None:
        """Play one round again. Return its result, or None if the match was forfeited during it."""
        match, position = self._match, self._match.round
        for made, move in enumerate(record.moves):
            if position.result:
                raise WrongStep(_step(number, made), "the round was over before it")
            seat = position.to_move
            if move.seat != seat:
                raise WrongStep(_step(number, made), f"seat {move.seat} moves, but it is seat {seat}'s turn")
            faulted = bool(self._faults) and self._take_fault(number, made)
            try:
                action = action_from_message(move.action)
                if faulted or move.substituted:
                    self._check_substitute(_step(number, made), move, faulted)
                match.apply(action)
            except (IllegalAction, MalformedAction) as error:
                raise WrongStep(_step(number, made), f"{self._replay.seats[seat]} {error}") from None
            # The scoresheet rounds times down, so half a microsecond is added to keep the stored value.
            self._sheet.move(seat, action, (move.elapsed_us + 0.5) / 1e6, substituted=faulted)
        if position.result is None:
            self._check_forfeit(number, len(record.moves))
        true = position.result and round_result_to_message(position.result)
        claimed = record.result if record.HasField("result") else None
        if claimed != true:
            what = f"it says {_round_outcome(claimed)}, but play gives {_round_outcome(true)}"
            raise WrongStep(f"round {number}, result", what)
        return position.result

    def _take_fault(self, number: int, made: int) -> bool:
        """Record the replay's next fault (a bot's timeout, illegal move or other error) if it happened on the
        current turn.

        Return whether it did. The current turn is in round `number`, after `made` moves of that round.
        """
        if not self._faults or (self._faults[0].round, self._faults[0].moves_made) != (number, made):
            return False
        fault, seat = self._faults.popleft(), self._match.round.to_move
        if fault.seat != seat:
            raise WrongStep(
                _step(number, made), f"seat {fault.seat} is at fault, but it is seat {seat}'s turn"
            )
        if fault.kind not in _FAULT_KINDS:
            raise WrongStep(_step(number, made), "the fault is of no known kind")
        self._struck[seat] += 1
        self._sheet.faults.append(fault)
        return True

    def _out_of_strikes(self) -> bool:
        return self._struck[self._match.round.to_move] > self._replay.strikes

    def _check_substitute(self, step: str, move: replay_pb2.Move, faulted: bool) -> None:
        if not faulted:
            raise WrongStep(step, "the move is marked as substituted, but no fault was made")
        if self._sheet.faults[-1].abandoned:
            raise WrongStep(step, "play goes on after the match was abandoned")
        if self._out_of_strikes():
            raise WrongStep(step, f"play goes on after a fault beyond the {self._replay.strikes} forgiven")
        cheapest = cheapest_play(self._match.round)
        if not move.substituted or action_from_message(move.action) != cheapest:
            raise WrongStep(
                step, f"after a forgiven fault the referee substitutes the cheapest card, {cheapest}"
            )

    def _check_forfeit(self, number: int, made: int) -> None:
        if not self._take_fault(number, made):
            raise WrongStep(_step(number, made), "it is missing, and no fault ended the match there")
        abandoned = self._sheet.faults[-1].abandoned and self._replay.format_version >= 2
        if not abandoned and not self._out_of_strikes():
            raise WrongStep(_step(number, made), "the match ends on a fault that should have been forgiven")


def _step(round_number: int, moves_made: int) -> str:
    return f"round {round_number}, move {moves_made + 1}"


def _winning_side(result: match_pb2.MatchResult) -> int | None:
    return result.winning_side if result.HasField("winning_side") else None


def _score(score: Sequence[int]) -> str:
    return "-".join(map(str, score)) or "with no score"


def _round_outcome(result: game_pb2.RoundResult | None) -> str:
    if result is None:
        return "no result"
    how = _ROUND_ENDINGS.get(result.ending, "in no known way")
    return f"side {result.winning_side} won {_score(result.points)} {how}"


def _match_outcome(ending: int, winner: int | None, rounds_won: Sequence[int]) -> str:
    who = "no side" if winner is None else f"side {winner}"
    return f"{who} won {_score(rounds_won)} ({_MATCH_ENDINGS.get(ending, 'no known ending')})"
