"""Checks what an author passes as a bot, and converts what the bot returns into an action."""

import reprlib
from collections.abc import Callable
from typing import Any

from brisca.errors import UsageError
from brisca.rules import Action, Card, IllegalAction
from brisca.rules.actions import ACTIONS, PLAYS
from brisca_bot.bot import Bot
from brisca_bot.turn import Turn

Choose = Callable[[Turn], Action | Card]

_MOVES: dict[Action | Card, Action] = {action: action for action in ACTIONS} | PLAYS


def check_bot(bot: Any, taker: str) -> None:
    """Raise UsageError unless `bot` is a function or a Bot class.

    `taker` names the function that was given it.
    """
    if isinstance(bot, Bot):
        raise UsageError(f"{taker} makes the instances, so give it the class: {taker}({type(bot).__name__})")
    if isinstance(bot, type) and not issubclass(bot, Bot):
        raise UsageError(f"a class must derive from brisca_bot.Bot: write class {bot.__name__}(Bot)")
    if isinstance(bot, type) and getattr(bot, "__abstractmethods__", None):
        raise UsageError(f"{bot.__name__} needs a method choose(self, turn)")
    if not callable(bot):
        raise UsageError(f"{taker} takes a function, as in {taker}(choose), not {reprlib.repr(bot)}")


def action_of(choice: Action | Card) -> Action:
    """Convert what a bot returned into an action, or raise IllegalAction if it names no move at all.

    This does not check that the move is legal in the present position.
    """
    try:
        return _MOVES[choice if type(choice) is Action else _from_array(choice)]
    except (KeyError, TypeError):
        returned = f"the bot returned {reprlib.repr(choice)}"
        raise IllegalAction(f"{returned}: return one of turn.legal_actions, or a card") from None


def _from_array(choice: Any) -> Any:
    """Undo what NumPy does to an action when a bot draws one at random.

    NumPy treats an action, which is a tuple, as a row of numbers, and a draw of size 1 gives a list of one.
    """
    values = choice.tolist() if hasattr(choice, "tolist") else choice
    if isinstance(values, list) and len(values) == 1 and values is not choice:
        values = values[0]
    return tuple(values) if isinstance(values, list) else values
