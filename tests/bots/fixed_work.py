"""Spends the seconds of CPU time in its argument on every move."""

import sys
import time

from brisca_bot import run


def choose(turn):
    done = time.thread_time() + float(sys.argv[1])
    while time.thread_time() < done:
        sum(range(500))
    return turn.legal_actions[0]


if __name__ == "__main__":
    run(choose)
