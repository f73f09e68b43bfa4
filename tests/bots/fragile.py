"""A bot that fails in exactly one match, and first does so in a batch: `fragile.py crash|timeout LINK`.

The fatal match is that of the last turn in the first batch of four or more. Its id is kept as the target of
the symbolic link LINK, which only one of the bot's processes can create, and which all the others then read.
"""

import contextlib
import os
import sys
import time

from brisca.v1.referee_pb2 import Hello
from brisca.wire.replies import encode_action
from brisca_bot import Turn
from brisca_bot.runner import serve


def answer(messages):
    _, kind, link = sys.argv
    turns = [Turn(message) for message in messages]
    if len(turns) >= 4:
        with contextlib.suppress(FileExistsError):
            os.symlink(turns[-1].match_id, link)
    if os.path.islink(link) and os.readlink(link) in [turn.match_id for turn in turns]:
        if kind == "crash":
            os._exit(7)
        time.sleep(600)
    return [encode_action(turn.message.id, turn.legal_actions[0], "") for turn in turns]


if __name__ == "__main__":
    serve(Hello(matches_at_once=256), answer)
