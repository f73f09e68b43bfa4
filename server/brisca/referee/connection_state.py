"""The states of a bot's connection, and the events that move it from one state to another."""

from enum import Enum, auto


class State(Enum):
    """The state of a connection, which decides whether it is sent turns and whether its clocks run."""

    READY = auto()
    """The connection has a stream, and is sent turns."""
    BEHIND = auto()
    """The connection has a stream, but gets no new turn until it answers the turns that timed out."""
    AWAY = auto()
    """The bot is disconnected, and the time limits of its unanswered moves keep running."""
    SUSPENDED = auto()
    """The bot is disconnected, and the clocks of its turns are stopped.

    They are stopped because this disconnection has already caused a timeout, or because it is not the bot's
    fault.
    """


class Event(Enum):
    """Something that happens to a connection and may change its `State`."""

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
