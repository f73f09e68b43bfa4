"""The person's end of the referee's stream, as a list of events for the browser."""

import threading
import time
from collections.abc import Iterable
from typing import Any, NamedTuple

from brisca.client.replies import encode_action
from brisca.client.session import Session
from brisca.client.stream import Stream
from brisca.errors import BriscaError
from brisca.match.ids import MatchId
from brisca.rules import Action
from brisca.text import printable
from brisca.v1 import referee_pb2
from brisca.web.frames import Frame
from brisca.web.play.following import Follower
from brisca.web.play.referee import Referee
from brisca.wire import game

_PATIENCE_SECONDS = 1


class _OpenTurn(NamedTuple):
    number: int
    """The browser's name for it, which no other turn has had."""
    id: int
    actions: dict[str, Action]
    stream: Stream


class Chair:
    def __init__(self, referee: Referee) -> None:
        self.events: list[dict[str, Any]] = []
        """It only grows. static/types.d.ts describes them."""
        self.finished = False
        self._referee = referee
        self._session = Session(referee.endpoint(), referee_pb2.Hello(), patience=_PATIENCE_SECONDS)
        self._lock = threading.Lock()
        self._follower: Follower
        self._turn: _OpenTurn | None = None
        self._thread = threading.Thread(target=self._follow, daemon=True)

    def sit(self) -> None:
        """Wait for the first match. Raises BriscaError if there will be none."""
        self._thread.start()
        while not self.events:
            time.sleep(0.02)
        if self.events[0]["type"] == "over":
            raise self._referee.failure()

    def leave(self) -> None:
        self._session.close()

    def move(self, number: object, text: str) -> bool:
        """Answer the open turn, unless it is another turn or does not allow this move."""
        with self._lock:
            turn = self._turn
            if turn is None or turn.number != number or text not in turn.actions:
                return False
            self._turn = None
            self._show([self._follower.move(turn.actions[text])], own=True)
        turn.stream.send(encode_action(turn.id, turn.actions[text]))
        return True

    def _follow(self) -> None:
        farewell = "The referee has stopped."
        try:
            for response, stream in self._session:
                # In pairs, both of our seats are sent each notice.
                for notice in (notice for notice in response.notices if notice.seat < 2):
                    with self._lock:
                        self._read(notice)
                    if notice.HasField("match_ended"):
                        self._link_to_replay(notice.match_id)
                for turn in response.turns:
                    with self._lock:
                        self._ask(turn, stream)
            self.finished = self._referee.process.wait() == 0
            if self.finished:
                farewell = "Thank you for playing. Ctrl-C in the terminal closes the table."
        except BriscaError:
            pass
        finally:
            self.events.append({"type": "over", "text": farewell})

    def _read(self, notice: referee_pb2.Notice) -> None:
        if notice.HasField("match_started"):
            seats, rounds = notice.match_started.seats, notice.match_started.rules.rounds_to_win
            self._follower = Follower(seats, rounds)
            about = {"id": notice.match_id, "seats": list(map(printable, seats)), "rounds_to_win": rounds}
            self.events.append({"type": "match", "game": about, "seat": notice.seat})
        elif notice.HasField("round_ended"):
            ended = notice.round_ended
            tricks = [game.trick_from_message(trick) for trick in ended.tricks]
            self._show(self._follower.end_round(tricks, game.round_result_from_message(ended.result)))
        elif notice.HasField("match_ended"):
            self._turn = None
            self._show([self._follower.end_match(notice.match_ended.result)])

    def _ask(self, turn: referee_pb2.Turn, stream: Stream) -> None:
        legal = tuple(map(game.action_from_message, turn.legal_actions))
        self._show(self._follower.see(game.view_from_message(turn.observation, legal)))
        actions = {str(action): action for action in legal}
        self._turn = _OpenTurn(len(self.events), turn.id, actions, stream)
        self.events.append({"type": "turn", "turn": {"id": self._turn.number, "actions": list(actions)}})

    def _show(self, frames: Iterable[Frame], *, own: bool = False) -> None:
        self.events += [{"type": "frame", "frame": frame, "own": own} for frame in frames]

    def _link_to_replay(self, match_id: str) -> None:
        """A match ends a moment before it is stored."""
        while True:
            stopped = self._referee.process.poll() is not None
            with self._referee.folder.open() as store:
                if store.replay(MatchId.parse(match_id)):
                    self.events.append({"type": "stored", "url": f"/matches/{match_id}"})
                    return
            if stopped:
                return
            time.sleep(0.05)
