"""Kit bots that are slow only some of the time: `paced.py NAME`."""

import os
import sys
import time

from brisca_bot import run

THINKING = 0.2
first_turn = None


def always(turn):
    time.sleep(THINKING)


def in_the_endgame(turn):
    if not turn.stock_size:
        time.sleep(THINKING)


def after_two_seconds(turn):
    global first_turn
    first_turn = first_turn or time.monotonic()
    if time.monotonic() > first_turn + 2:
        time.sleep(THINKING)


def tells_pid(turn):
    turn.note = str(os.getpid())


def choose(turn):
    globals()[sys.argv[1]](turn)
    return turn.legal_actions[0]


def model(turns):
    time.sleep(0.25)
    return [turn.legal_actions[0] for turn in turns]


if __name__ == "__main__":
    run(model, batch=32) if sys.argv[1] == "model" else run(choose)
