"""Formats with rounds, played out on made-up scores."""

from brisca.config.settings import Settings
from brisca.config.spec import BotSpec, Entrant
from brisca.formats import format_of
from brisca.formats.meeting import Meeting


def format_for(bots, **settings):
    """The entrants' numbers are their seeds."""
    entrants = [Entrant(number, BotSpec(f"bot{number}", "house")) for number in range(1, bots + 1)]
    return format_of(Settings(**settings), entrants)


def played_out(format, wins_of_first):
    """`wins_of_first` gives the matches that the first of two entrants wins."""
    rounds, matches = [], format.settings.matches
    for _ in range(format.rounds):
        meetings = []
        for first, second in format.next_round(rounds):
            won = wins_of_first(first, second) if second else 0
            score = {"matches": matches, "won": (won, matches - won)} if second else {}
            meetings.append(Meeting(first, second, over=True, **score))
        rounds.append(meetings)
    return rounds
