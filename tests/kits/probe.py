"""Talking to the bots in probes/, which show their kit's model and hooks on standard output.

A turn's match id says what to do, and each line is JSON: a list of lists of numbers.

    deal      Deals the hand as a deck, and tries each of the legal actions in turn. It describes the round
              before each, and at the end. An empty list follows an action that was refused.
    sample    Shows the known cards and the unseen ones, and then describes as many samples as the seed.
    play out  Plays that many samples out at random, and shows side 0's points in all.

In any other match the note is all that the player has heard, and it prints that at the match's end.
"""

import contextlib
import json
import tempfile
from pathlib import Path

from brisca.new_bot import TEMPLATES
from tests.client.scripted import WAIT, ScriptedReferee
from tests.kits.projects import build_variant, start

PROBES = Path(__file__).with_name("probes")


def build_from(sources, language, starter, folder):
    """The starter, with the strategy that is in `sources` under the same name."""
    strategy = sources / Path(TEMPLATES[language].strategy).name
    return build_variant(language, starter, folder, strategy.read_text(encoding="utf-8"))


@contextlib.contextmanager
def running(folder):
    """Yields the referee, the stream, and a list that gets the bot's lines once it has ended."""
    lines = []
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8") as output,
        ScriptedReferee() as referee,
        start(folder, output, **referee.environment) as bot,
    ):
        try:
            yield referee, referee.accept().welcome(), lines
            referee.latest.end()
            bot.communicate(timeout=WAIT)
        finally:
            bot.kill()
        output.seek(0)
        lines += output.read().splitlines()


def shown(folder, turns):
    for number, turn in enumerate(turns, 1):
        turn.id = number  # It seeds the probe's random numbers.
    with running(folder) as (_, stream, lines):
        assert not [reply.error for reply in stream.ask(*turns) if reply.error]
    return list(map(json.loads, lines))


def described(position):
    """A round, as a probe describes it."""
    end = [position.result.winning_side, position.result.ending] if position.result else []
    legal = [1000 * action.kind + (action.card or 0) for action in position.legal_actions()]
    piles = [position.table, position.stock, *position.hands]
    return [[position.to_move, *position.points, *end], legal, *map(list, piles)]
