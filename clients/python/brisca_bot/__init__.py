"""Write a Brisca bot in Python.

from brisca_bot import Action, Turn, run

def choose(turn: Turn) -> Action:
    return turn.legal_actions[0]

run(choose)
"""

from brisca_bot.imports import LibrariesFirst

with LibrariesFirst():
    from brisca.rules import (
        DECK,
        Action,
        ActionKind,
        Card,
        Exchange,
        Round,
        RoundResult,
        Rules,
        Suit,
        Trick,
        beats,
        winning_index,
    )
    from brisca_bot.bot import Bot
    from brisca_bot.playing import play
    from brisca_bot.runner import run
    from brisca_bot.turn import Clock, Turn

__all__ = [
    "DECK",
    "Action",
    "ActionKind",
    "Bot",
    "Card",
    "Clock",
    "Exchange",
    "Round",
    "RoundResult",
    "Rules",
    "Suit",
    "Trick",
    "Turn",
    "beats",
    "play",
    "run",
    "winning_index",
]
