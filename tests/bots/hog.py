"""Answers at once, and keeps the number of helpers in its argument busy, each in a session of its own."""

import os
import subprocess
import sys

from brisca_bot import run

if __name__ == "__main__":
    while_i_live = f"while kill -0 {os.getpid()} 2>/dev/null; do :; done"
    for _ in range(int(sys.argv[1])):
        subprocess.Popen(["sh", "-c", while_i_live], start_new_session=True)
    run(lambda turn: turn.legal_actions[0])
