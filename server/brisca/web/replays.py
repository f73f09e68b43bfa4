"""Converts a stored match into the sequence of captioned positions that the browser's replay viewer shows.

The caller must already have removed from the replay whatever the visitor may not see.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from brisca.match.ids import MatchId
from brisca.match.outcomes import result_in_words
from brisca.match.positions import Step, walk
from brisca.referee.turn_clock import bank_after
from brisca.review.exact import exact_chances
from brisca.review.luck import match_chance, trick_starts
from brisca.review.moves import judged_moves
from brisca.rules import ActionKind, Round
from brisca.safe_text import printable
from brisca.v1 import match_pb2, replay_pb2
from brisca.web.faults import own_output_first
from brisca.web.frames import PERSON_STOPPED, Frame, Narrator, Sight, card_name
from brisca.web.rendering import brief_time

_COSTLY = 0.04
"""A move is marked as costly if it lowers the chance of winning the round by at least this much."""
_FAULTS = {
    match_pb2.FAULT_KIND_ILLEGAL_ACTION: "made an illegal move",
    match_pb2.FAULT_KIND_TIMEOUT: "ran out of time",
    match_pb2.FAULT_KIND_DISCONNECT: "ran out of time while disconnected",
    match_pb2.FAULT_KIND_CRASH: "crashed",
    match_pb2.FAULT_KIND_BOT_ERROR: "reported an error",
}


@dataclass(frozen=True)
class ShownReplay:
    """The data that the replay viewer and its heading need to show one match."""

    match_id: MatchId
    id: str
    sides: tuple[str, str]
    outcome: str
    leg: int
    other_leg: str | None
    faults: list[Frame]
    data: dict[str, Any]
    """The JSON data from which static/viewer.js draws the match.

    It has no positions if the match never started.
    """


def shown_replay(match_id: MatchId, replay: replay_pb2.Replay, withheld: str) -> ShownReplay:
    """Prepare a stored match for the viewer.

    `withheld` is the message to show at a fault whose details have been removed.
    """
    script = _Script(replay, withheld)
    frames = list(script.frames())
    if frames:
        frames[-1] = script.narrator.end_match(frames[-1], replay.result)
        _add_judgements(frames, replay)
    seats = script.narrator.seats
    return ShownReplay(
        match_id=match_id,
        id=str(match_id),
        sides=(seats[0], seats[1]),
        outcome=result_in_words(seats, replay.result),
        leg=match_id.leg,
        other_leg=str(match_id._replace(leg=3 - match_id.leg)) if match_id.leg else None,
        faults=[frame for frame in frames if frame["kind"] == "fault"],
        data={
            "id": str(match_id),
            "seats": seats,
            "rounds_to_win": replay.rules.rounds_to_win,
            "frames": frames,
        },
    )


def _add_judgements(frames: list[Frame], replay: replay_pb2.Replay) -> None:
    by_anchor = {frame["anchor"]: frame for frame in frames}
    for start in trick_starts([replay])[0]:
        by_anchor[f"{start.round}:{start.moves}"].update(
            chance=round(start.chance, 3), luck=round(start.luck, 3)
        )
    for known in exact_chances(replay):
        frame = by_anchor[f"{known.round}:{known.moves}"]
        # Once the chances are exact, the only luck left is the last draw from the stock. Any difference from
        # the neural network's estimate before that draw is counted as its luck.
        is_last_draw = frame["taken"] and by_anchor[f"{known.round}:{known.moves - 1}"]["stock"] > 0
        luck = known.chance - (frame["chance"] - frame["luck"]) if is_last_draw else 0
        frame.update(chance=round(known.chance, 3), luck=round(luck, 3), exact=True)
    for frame in frames:
        if frame["verdict"] and frame is not frames[-1]:
            frame["chance"] = match_chance(replay.rules.rounds_to_win, tuple(frame["rounds_won"]))
    if replay.result.HasField("winning_side"):
        frames[-1].update(chance=1 - replay.result.winning_side, luck=0)
    for move in (move for move in judged_moves([replay]) if move.cost >= _COSTLY):
        card = move.better.card
        better = (
            "the Black Hand"
            if card is None
            else "the exchange"
            if move.better.kind == ActionKind.EXCHANGE
            else card_name(card)
        )
        cost = "a round that was sure to be won" if move.exact else f"about {move.cost:.0%} of the round"
        first, second = move.view.rounds_won
        won, lost = (
            match_chance(replay.rules.rounds_to_win, score)
            for score in ((first + 1, second), (first, second + 1))
        )
        if move.exact and won - lost == 1:
            cost = "a match that was sure to be won"
        by_anchor[move.turn]["costly"] = {
            "size": round(move.cost * (won - lost), 3),
            "better": card and str(card),
            "text": f"That gave away {cost}. Better was {better}.",
        }


class _Script:
    """Builds the frames that the replay viewer shows for one stored match.

    A frame is a position with a caption.
    """

    def __init__(self, replay: replay_pb2.Replay, withheld: str) -> None:
        self._withheld = withheld
        self.narrator = Narrator(replay.seats, replay.rules.rounds_to_win)
        self._replay = replay
        self._banks = [replay.clock.bank_ms / 1000] * len(replay.seats)
        self._faults = 0

    def frames(self) -> Iterator[Frame]:
        made: tuple[Step, Sight] | None = None
        # `walk` applies a step's move to `step.position` only when it advances, so each move's frame is made
        # one iteration late.
        for step in walk(self._replay):
            if made:
                yield from self._move(*made)
            sight = _sight(step.position)
            if step.number == 1:
                yield self._with_banks(self.narrator.deal(sight))
            yield from (self._fault(fault, step.seat, sight) for fault in step.faults)
            made = step, sight
        if made:
            yield from self._move(*made)

    def _move(self, step: Step, before: Sight) -> Iterator[Frame]:
        move = step.move
        if move is None or step.action is None:
            return
        frame = self.narrator.move(before, step.action, _sight(step.position), substituted=move.substituted)
        if not move.substituted:
            self._charge(step.seat, move.elapsed_us / 1e6)
            frame["timing"] = f"({brief_time(move.elapsed_us / 1e6)})"
        if move.note:
            frame["note"] = printable(move.note, keep="\n")
        if step.position.result:
            frame = self.narrator.end_round(frame, step.position.result)
        yield self._with_banks(frame)

    def _fault(self, fault: match_pb2.Fault, seat: int, sight: Sight) -> Frame:
        self._faults += 1
        timing = f"Charged {brief_time(fault.elapsed_ms / 1000)}"
        if fault.HasField("clock"):
            self._banks[seat] = fault.clock.bank_ms / 1000
            timing += f" of the {brief_time((fault.clock.move_ms + fault.clock.bank_ms) / 1000)} that it had"
        if fault.credited_ms:
            timing += f", and not for {brief_time(fault.credited_ms / 1000)} of delay that was not its own"
        self._charge(seat, fault.elapsed_ms / 1000)
        what = _FAULTS.get(fault.kind, "made a fault")
        if fault.abandoned:
            what, timing = "left the match unfinished", "It was benched, or stayed away"
        elif fault.detail.endswith(PERSON_STOPPED):
            what, timing = "stopped playing", "The match went to the other side"
        text = f"{self.narrator.who(seat)} {what}."
        frame = self.narrator.frame("fault", sight, seat, text, timing=f"{timing}.")
        frame["anchor"] = f"fault-{self._faults}"
        if fault.detail or fault.output:
            output = own_output_first(fault.output, self._replay.match_id)
            frame["note"] = printable(f"{fault.detail}\n{output}".strip(), keep="\n\t")
        else:
            frame["withheld"] = self._withheld
        return self._with_banks(frame)

    def _charge(self, seat: int, seconds: float) -> None:
        self._banks[seat] = bank_after(seconds, self._replay.clock.move_ms / 1000, self._banks[seat])

    def _with_banks(self, frame: Frame) -> Frame:
        if self._replay.HasField("clock"):
            frame["banks"] = [brief_time(bank) for bank in self._banks]
        return frame


def _sight(position: Round) -> Sight:
    return Sight(
        position.dealer,
        [tuple(hand) for hand in position.hands],
        position.face_up,
        len(position.stock),
        position.leader,
        position.table,
        position.tricks,
        position.points,
    )
