"""Connects a human player to the referee, and turns the referee's messages into events for the player's
browser.
"""

import queue
import threading
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from brisca.client.channel import Endpoint
from brisca.client.session import Session
from brisca.client.stream import Stream
from brisca.errors import BriscaError
from brisca.rules import Action
from brisca.safe_text import printable
from brisca.v1 import referee_pb2
from brisca.web.frames import PERSON_STOPPED, Frame
from brisca.web.play.following import Follower
from brisca.wire import game
from brisca.wire.replies import encode_action, encode_error

_PATIENCE_SECONDS = 1
_STORING_SECONDS = 10


class _OpenTurn(NamedTuple):
    """A request from the referee for a move, which the human player has not yet answered.

    It holds a callback for each answer that the player can give.
    """

    number: int
    """A unique id for the turn, which the browser sends back with its answer."""
    choices: Mapping[str, Callable[[], None]]
    give_up: Callable[[], None]


_PERSONS_REVIEW = "../../tournaments/1/bots/1/review"


class Chair:
    """A human player's connection to the referee.

    It uses the same protocol as a bot that connects over the network, so the player can see only what a bot
    would be sent.
    """

    def __init__(self, endpoint: Endpoint, matches: int, explain: Callable[[str], str]) -> None:
        """Connect to the referee, and start a thread that reads its messages.

        `matches` is the number of matches to play. `explain` takes the id of a stored match, and returns a
        description of how the opponent failed in it, or an empty string.
        """
        self._explain = explain
        self.events: list[dict[str, Any]] = []
        """The events for the browser, which are only ever appended. static/types.d.ts describes them."""
        self._matches_left = matches
        self._is_giving_up = False
        self._has_round_to_keep = False
        """Whether a round of the current match has been finished, so that there is something to store if the
        human player quits.
        """
        self._kept = threading.Event()
        self.stored: queue.SimpleQueue[str] = queue.SimpleQueue()
        """A queue that receives the id of each match once the referee has stored it."""
        self._session = Session(endpoint, referee_pb2.Hello(), patience=_PATIENCE_SECONDS)
        self._lock = threading.Lock()
        self._follower: Follower
        self._seat = 0
        self._turn: _OpenTurn | None = None
        self._following = threading.Thread(target=self._follow, daemon=True)
        self._following.start()

    @property
    def finished(self) -> bool:
        """Return whether every match has been played and stored."""
        return not self._matches_left

    def keep_finished_rounds(self) -> bool:
        """Give up the current match if it has a finished round, so that the referee stores that round.

        Return whether the match was stored before the timeout.
        """
        with self._lock:
            if not self._has_round_to_keep:
                return False
            self._kept.clear()
            self._is_giving_up, turn, self._turn = True, self._turn, None
            if turn:
                turn.give_up()
        return self._kept.wait(_STORING_SECONDS)

    def leave(self) -> None:
        """Close the connection to the referee, and wait until the last event for the browser has been added
        to `events`.
        """
        self._session.close()
        with self._lock:
            if self._turn and not self._turn.choices.keys().isdisjoint({"round", "match"}):
                self._turn.give_up()
            self._is_giving_up = True
        self._following.join(_PATIENCE_SECONDS)

    def move(self, number: object, text: str) -> bool:
        """Make the human player's move `text` in the turn with this number, and return whether it was
        accepted.

        The move is refused if the referee is not waiting for an answer to that turn, or if the move is not
        one of the turn's choices.
        """
        with self._lock:
            turn = self._turn
            if turn is None or turn.number != number or text not in turn.choices:
                return False
            self._turn = None
            self.events.append({"type": "answered"})
            turn.choices[text]()
        return True

    def _follow(self) -> None:
        try:
            for response, stream in self._session:
                # In a game of pairs the person holds two seats, and each gets every notice. Read only one
                # copy.
                for notice in (notice for notice in response.notices if notice.seat < 2):
                    if notice.HasField("match_started") and self.events:
                        self._wait_for_next("match")
                    elif notice.HasField("round_ended") and self._follower.awaits_next_round:
                        self._wait_for_next("round")
                    with self._lock:
                        self._read(notice)
                    if notice.HasField("match_ended"):
                        self._tell_stored(self.stored.get())
                for turn in response.turns:
                    if self._follower.awaits_next_round:
                        self._wait_for_next("round")
                    with self._lock:
                        self._ask(turn, stream)
        except BriscaError:
            pass  # The referee runs in this process, and prints in the terminal why it has stopped.
        finally:
            farewell = (
                "Thank you for playing. Ctrl-C in the terminal closes the table."
                if self.finished
                else "The referee has stopped, so no more can be played at this table."
            )
            self.events.append({"type": "over", "text": farewell, "finished": self.finished})

    def _wait_for_next(self, what: str) -> None:
        """Block until the human player asks, in the browser, for the next round or match.

        `what` is "round" or "match". The wait happens on the server, so that the last result stays visible in
        every tab and after a reload.
        """
        asked = threading.Event()

        def stop() -> None:
            self._is_giving_up = True
            asked.set()

        with self._lock:
            if self._is_giving_up:
                return
            self._offer({what: asked.set} | ({"stop": stop} if what == "round" else {}), asked.set)
        asked.wait()

    def _tell_stored(self, match_id: str) -> None:
        links = {"url": f"../../matches/{match_id}#1:0/near{self._seat}", "review": _PERSONS_REVIEW}
        self.events.append({"type": "stored", **links, "failure": self._explain(match_id)})
        self._matches_left -= 1
        self._is_giving_up = False
        self._kept.set()

    def _read(self, notice: referee_pb2.Notice) -> None:
        if notice.HasField("match_started"):
            seats, rounds = notice.match_started.seats, notice.match_started.rules.rounds_to_win
            self._follower, self._seat = Follower(seats, rounds), notice.seat
            about = {"id": notice.match_id, "seats": list(map(printable, seats)), "rounds_to_win": rounds}
            self.events.append({"type": "match", "game": about, "seat": notice.seat})
        elif notice.HasField("round_ended"):
            ended, self._has_round_to_keep = notice.round_ended, True
            tricks = [game.trick_from_message(trick) for trick in ended.tricks]
            self._show(self._follower.end_round(tricks, game.round_result_from_message(ended.result)))
        elif notice.HasField("match_ended"):
            self._turn, self._has_round_to_keep = None, False
            self._show([self._follower.end_match(notice.match_ended.result)])

    def _ask(self, turn: referee_pb2.Turn, stream: Stream) -> None:
        give_up = partial(stream.send, encode_error(turn.id, PERSON_STOPPED))
        if self._is_giving_up:
            give_up()
            return
        legal = tuple(map(game.action_from_message, turn.legal_actions))
        self._show(self._follower.see(game.view_from_message(turn.observation, legal)))
        self._offer(
            {str(action): partial(self._answer, turn.id, action, stream) for action in legal}, give_up
        )

    def _offer(self, choices: Mapping[str, Callable[[], None]], give_up: Callable[[], None]) -> None:
        self._turn = _OpenTurn(len(self.events), choices, give_up)
        self.events.append({"type": "turn", "turn": {"id": self._turn.number, "actions": list(choices)}})

    def _answer(self, turn_id: int, action: Action, stream: Stream) -> None:
        self._show([self._follower.move(action)])
        stream.send(encode_action(turn_id, action))

    def _show(self, frames: Iterable[Frame]) -> None:
        self.events += [{"type": "frame", "frame": frame} for frame in frames]
