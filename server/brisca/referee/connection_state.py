"""The states of a connection, and what moves it from one to another."""

from enum import Enum, auto


class State(Enum):
    READY = auto()
    """It has a stream, and is sent turns."""
    BEHIND = auto()
    """It has a stream, but has yet to answer a turn that timed out, and gets no new one until it does."""
    AWAY = auto()
    """It has no stream, and its clocks run."""
    SUSPENDED = auto()
    """It has no stream, and its clocks are stopped: the outage has cost it a turn, or is not its fault."""


class Event(Enum):
    CONNECTED = auto()
    TIMED_OUT = auto()
    PARTLY_CAUGHT_UP = auto()
    CAUGHT_UP = auto()
    STREAM_LOST = auto()
    CLOCKS_STOPPED = auto()


TRANSITIONS = {
    (State.READY, Event.TIMED_OUT): State.BEHIND,
    (State.READY, Event.STREAM_LOST): State.AWAY,
    (State.BEHIND, Event.TIMED_OUT): State.BEHIND,
    (State.BEHIND, Event.PARTLY_CAUGHT_UP): State.BEHIND,
    (State.BEHIND, Event.CAUGHT_UP): State.READY,
    (State.BEHIND, Event.STREAM_LOST): State.SUSPENDED,
    (State.AWAY, Event.TIMED_OUT): State.SUSPENDED,
    **{(state, Event.CONNECTED): State.READY for state in State},
    **{(state, Event.CLOCKS_STOPPED): State.SUSPENDED for state in State},
}
