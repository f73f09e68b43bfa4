"""Connects a bot's code to a referee, and answers the referee's turns with it."""

import io
import os
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, overload

from brisca.client.channel import Endpoint
from brisca.client.outbox import Outbox
from brisca.client.session import Session
from brisca.errors import BriscaError, UsageError
from brisca.rules import Action, Card, IllegalAction
from brisca.safe_text import cut
from brisca.text import count
from brisca.v1 import referee_pb2
from brisca.wire.replies import encode_action, encode_error
from brisca_bot.bot import Bot, HookFailed, Seats
from brisca_bot.caller import is_a_helpers_import
from brisca_bot.choices import Choose, action_of, check_bot
from brisca_bot.log import failure, print_notices, say
from brisca_bot.turn import Turn

ChooseMany = Callable[[list[Turn]], Iterable[Action | Card]]

MATCHES_AT_ONCE = 256
_VERSION_BYTES = 200


@overload
def run(bot: Choose | type[Bot], *, version: str = ..., matches_at_once: int = ...) -> None: ...
@overload
def run(bot: ChooseMany, *, batch: int, version: str = ..., matches_at_once: int = ...) -> None: ...
def run(
    bot: Any, *, batch: int | None = None, version: str = "", matches_at_once: int = MATCHES_AT_ONCE
) -> None:
    """Play for the referee that the environment names, and return when it has nothing more to play.

    `bot` is a function from a turn to an action or a card, or a subclass of `Bot`. With `batch` it is a
    function from a list of at most that many turns to their actions. It is only ever called on this thread.
    `version` is recorded with the results. If the bot cannot play on, this prints why and exits.
    """
    with plain_exit():
        if is_a_helpers_import():
            say(
                "a child process imported the bot, and does not join. "
                'Put run under: if __name__ == "__main__"'
            )
            return
        _check(bot, batch, matches_at_once)
        hello = referee_pb2.Hello(
            matches_at_once=matches_at_once,
            parallel_turns=batch or 1,
            version=cut(str(version), _VERSION_BYTES),
        )
        if batch:
            serve(hello, partial(_answer_in_batches, bot, batch))
        elif isinstance(bot, type):
            seats = Seats(bot)
            serve(hello, partial(_answer_each, seats.choose), seats.hear)
        else:
            serve(hello, partial(_answer_each, bot))


@contextmanager
def plain_exit() -> Iterator[None]:
    """Turn an expected error in the block into a message and an exit status, with no traceback."""
    try:
        yield
    except BriscaError as error:
        say(str(error))
        sys.exit(error.exit_status)
    except KeyboardInterrupt:
        sys.exit(130)


def serve(
    hello: referee_pb2.Hello,
    answer: Callable[[list[referee_pb2.Turn]], Iterable[bytes]],
    hear: Callable[[referee_pb2.PlayResponse], None] | None = None,
) -> None:
    """Connect to the referee, introduce the bot with `hello`, and answer turns until there is nothing more to
    play.

    `answer` is called with the turns in each message from the referee, and yields the encoded replies. If
    `hear` is given, it is called first with the whole message.
    """

    hello.practice = os.environ.get("BRISCA_PRACTICE", "").strip().removeprefix("house:")
    # While the bot thinks, the threads that send its replies wait for the interpreter. This limits that wait.
    sys.setswitchinterval(min(sys.getswitchinterval(), 0.001))
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors in ("strict", "surrogateescape"):
        # With this, printing a character that the locale lacks does not raise an error.
        sys.stdout.reconfigure(errors="backslashreplace")
    session = Session(Endpoint.from_environment(), hello, say)
    with closing(session), closing(Outbox()) as outbox:
        for response, stream in session:
            print_notices(response)
            if hear:
                hear(response)
            turns = response.turns[:]
            if len(turns) == 1:
                stream.send(*answer(turns))
            elif turns:
                outbox.deliver(answer(turns), stream)


def require_referee(spec: str, first: str = "") -> None:
    """Raise an error that says how to run the bot, unless the environment names a referee.

    `spec` is how `brisca run` would name this bot, and `first` is a step to take before that command.
    """
    if not os.environ.get("BRISCA_ADDRESS") and not os.environ.get("BRISCA_TOKEN"):
        raise UsageError(
            f"this is a Brisca bot, and it needs a referee. To play on this machine{first}:\n"
            f"    brisca run {spec} house:greedy\n"
            "To join a tournament elsewhere, set BRISCA_ADDRESS and BRISCA_TOKEN, and start it again."
        )


def _check(bot: Any, batch: int | None, matches_at_once: int) -> None:
    check_bot(bot, "run")
    if isinstance(bot, type) and batch is not None:
        raise UsageError("a batch holds the turns of many matches, so it needs a function, not a class")
    for name, number in (("batch", 1 if batch is None else batch), ("matches_at_once", matches_at_once)):
        if not isinstance(number, int) or not 0 < number < 2**32:
            raise UsageError(f"{name} must be a whole number from 1 up, not {number!r}")
    if "ipykernel" in sys.modules:
        require_referee("bot.py", ", save the cell as a file (begin it with %%writefile bot.py), and run")
    require_referee(shlex.quote(sys.argv[0]) if sys.argv[0].endswith(".py") else "YOUR_BOT.py")


def _answer_each(choose: Choose, messages: list[referee_pb2.Turn]) -> Iterator[bytes]:
    for message in messages:
        turn = Turn(message)
        try:
            reply = _encode(turn, choose(turn))
        except HookFailed as error:
            reply = encode_error(message.id, str(error))
        except Exception as error:
            reply = encode_error(message.id, failure(error, f"match {turn.match_id}, at {turn!r}"))
        yield reply


def _answer_in_batches(choose: ChooseMany, size: int, messages: list[referee_pb2.Turn]) -> Iterator[bytes]:
    for first in range(0, len(messages), size):
        yield from _answer_many(choose, messages[first : first + size])


def _answer_many(choose: ChooseMany, messages: list[referee_pb2.Turn]) -> list[bytes]:
    turns = [Turn(message) for message in messages]
    try:
        # The function gets a list of its own, in case it sorts or empties it.
        choices = list(choose(turns[:]))
        if len(choices) == len(turns):
            return list(map(_encode, turns, choices))
        text = f"the bot returned {count(len(choices), 'action')} for a batch of {len(turns)}"
    except Exception as error:
        text = failure(error, f"a batch of {len(turns)}")
    return [encode_error(message.id, text) for message in messages]


def _encode(turn: Turn, choice: Action | Card) -> bytes:
    # An illegal action is sent as it is, because the referee can best explain what is wrong with it.
    try:
        action = action_of(choice)
    except IllegalAction as error:
        return encode_error(turn.message.id, str(error))
    return encode_action(turn.message.id, action, str(turn.note))
