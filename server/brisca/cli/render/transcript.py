"""Prints one match to standard output, trick by trick."""

from brisca.cli.render.columns import Column, fitted, print_wrapped, shown, width_of
from brisca.match.ids import MatchId
from brisca.match.outcomes import fault_words, result_in_words
from brisca.match.positions import Step, walk
from brisca.rules import ActionKind, Round, RoundEnding
from brisca.rules.cards import spell
from brisca.text import count, duration, utc
from brisca.v1 import match_pb2, replay_pb2

_WIDEST_NAME = 24
_UNDER_MOVE = " " * 7
_ROUND_ENDINGS = {
    RoundEnding.POINTS: "",
    RoundEnding.LAST_TRICK: ", by the last trick",
    RoundEnding.BLACK_HAND: ", by the Black Hand",
}


def print_transcript(replay: replay_pb2.Replay, seat: int | None = None) -> None:
    """Print a match trick by trick. If `seat` is given, leave out whatever is private to the other seats."""
    _Transcript(replay, seat).print()


class _Transcript:
    """Prints one replay as text, as it is seen from one seat or, if `seat` is None, from all of them."""

    def __init__(self, replay: replay_pb2.Replay, seat: int | None) -> None:
        self._replay = replay
        self._seat = seat
        pairs = len(replay.seats) > 2
        self._names = [f"{name}/{number}" if pairs else name for number, name in enumerate(replay.seats)]
        self._name_width = min(width_of([Column("Seat", self._names)]), _WIDEST_NAME)

    def print(self) -> None:
        self._heading()
        for step in walk(self._replay):
            if step.number == 1:
                self._round_heading(step)
            self._turn(step)
        print()
        print_wrapped(result_in_words(self._replay.seats, self._replay.result))

    def _heading(self) -> None:
        replay, rules = self._replay, self._replay.rules
        print_wrapped(f"Match {replay.match_id} of {replay.tournament}, {utc(replay.start_time.seconds)}")
        print_wrapped("Seats: " + ", ".join(f"{number} {name}" for number, name in enumerate(replay.seats)))
        terms = [f"first to {count(rules.rounds_to_win, 'round')}"]
        terms.append("exchange" if rules.exchange else "no exchange")
        if rules.black_hand:
            terms.append("Black Hand")
        if replay.strikes:
            terms.append(f"{count(replay.strikes, 'fault')} forgiven for each seat")
        print_wrapped(f"Rules: {', '.join(terms)}")
        print_wrapped(f"Clock: {_clock(replay)}")
        if replay.deal_key and self._seat is None:
            print(f"Deal key: {shown(replay.deal_key)}")
        if replay.leg:
            print(f"Other leg: {MatchId.parse(replay.match_id)._replace(leg=3 - replay.leg)}")
        if replay.rounds:
            print_wrapped(f"Scores put {replay.seats[0]} first.")

    def _round_heading(self, step: Step) -> None:
        position = step.position
        print()
        print_wrapped(
            f"Round {step.round}: {self._names[position.dealer]} deals and turns up {position.face_up}, "
            f"so {position.trump!s} are trump"
        )
        print(f" Turn  {'Seat':{self._name_width}}  {'Hand':11}  {'Move':16}{'Time':>10}")

    def _turn(self, step: Step) -> None:
        position = step.position
        own = self._seat in (None, step.seat)
        place = f"{step.round}:{step.number}"
        hand = spell(position.hands[step.seat]) if own else ""
        start = f"{place:>5}  {fitted(self._names[step.seat], self._name_width)}  {hand:11}"
        for fault in step.faults:
            outcome = "forgiven" if step.move else "abandons the match" if fault.abandoned else "forfeits"
            print(f"{start}  FAULT: {fault_words(fault.kind)}, {outcome}")
            _print_fault(fault, private=own)
        if step.move is None or step.action is None:
            return
        action = {
            ActionKind.PLAY: f"plays {step.action.card}",
            ActionKind.EXCHANGE: f"swaps {step.action.card} for {position.face_up}",
            ActionKind.BLACK_HAND: "Black Hand",
        }[step.action.kind]
        time = "by referee" if step.move.substituted else f"{step.move.elapsed_us / 1000:,.2f} ms"
        note = f'"{shown(step.move.note)}"' if own and step.move.note else ""
        print(f"{start}  {action:16}{time:>10}  {note}".rstrip())
        if step.action in position.legal_actions():
            after = position.copy()
            after.apply(step.action)
            self._consequences(step, after)

    def _consequences(self, step: Step, after: Round) -> None:
        score = "{}-{}".format(*after.points)
        if len(after.tricks) > len(step.position.tricks):
            trick = after.tricks[-1]
            taken = f"{self._names[trick.winning_seat]} takes {count(trick.points, 'point')}"
            last_draw = ", and the stock runs out" if step.position.stock and not after.stock else ""
            print_wrapped(f"Trick {len(after.tricks)}: {taken} ({score}){last_draw}", _UNDER_MOVE)
        if after.result:
            winner = self._replay.seats[after.result.winning_side]
            print_wrapped(f"{winner} won round {step.round} ({score}){_ROUND_ENDINGS[after.result.ending]}")


def _clock(holder: replay_pb2.Replay) -> str:
    if not holder.HasField("clock"):
        return "none"
    bank = f"a bank of {duration(holder.clock.bank_ms / 1000)}" if holder.clock.bank_ms else "no bank"
    return f"{duration(holder.clock.move_ms / 1000)} for each move, and {bank}"


def _print_fault(fault: match_pb2.Fault, *, private: bool) -> None:
    clock = "none"
    if fault.HasField("clock"):
        clock = f"{fault.clock.move_ms:,} ms for the move, and {fault.clock.bank_ms:,} ms in the bank"
    # The detail of a crash ends with the bot's last lines of output. Skip them, as they are printed below.
    printed = set(fault.output.splitlines())
    for line in fault.detail.splitlines() if private else ():
        if line not in printed:
            print_wrapped(line, _UNDER_MOVE)
    print_wrapped(f"When:      {utc(fault.unix_ms / 1000, 'milliseconds')}", _UNDER_MOVE)
    print_wrapped(f"Clock:     {clock}", _UNDER_MOVE)
    print_wrapped(f"Charged:   {fault.elapsed_ms:,} ms", _UNDER_MOVE)
    print_wrapped(
        f"Credited:  {fault.credited_ms:,} ms of the referee's own delay, or of waiting for a core",
        _UNDER_MOVE,
    )
    if private:
        print_wrapped("Output:" if fault.output else "Output:    none recorded", _UNDER_MOVE)
        for line in fault.output.splitlines():
            print(f"{_UNDER_MOVE}| {shown(line.expandtabs())}")
