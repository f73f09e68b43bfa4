"""Lists a bot's faults, such as timeouts, crashes and illegal moves, for its web page and its author's
report.
"""

import re
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from brisca.match.outcomes import fault_words
from brisca.records.search import find_matches
from brisca.records.store import Store
from brisca.results.cache import Board
from brisca.v1.replay_pb2 import Replay

MOST_FAULTS = 50
_ERROR_HEADING = re.compile(r"^.*brisca-bot: error in match (\S+?),?(?: at |:)", re.MULTILINE)


class ListedFault(NamedTuple):
    """One failure of a bot, such as a timeout or an illegal move, with the details that a web page lists."""

    match_id: str
    anchor: str
    """The URL fragment that opens the replay viewer at this fault."""
    opponent: str
    round: int
    kind: str
    detail: str
    seconds: float
    """How long the turn had taken when the fault happened."""
    output: str
    """The last lines that the bot's process had printed."""


def own_faults(store: Store, board: Board, bot: str, redact: Callable[[Replay], Replay]) -> list[ListedFault]:
    """Return the bot's first `MOST_FAULTS` faults (such as timeouts and illegal moves), in the order of the
    schedule.

    Matches that do not count in the bot's totals are skipped. `redact` removes from each replay whatever the
    person viewing the list may not see.
    """
    number = board.numbers[bot]
    wanted = {"bot": number, "faults": True, "left_out": board.left_out_for(number)}
    faulty = find_matches(store, board.tournament.id, MOST_FAULTS, 0, **wanted)
    replays = ((one, redact(replay)) for one in list(faulty) if (replay := store.replay(one.match_id)))
    listed = (
        ListedFault(
            str(result.match_id),
            f"fault-{place}",
            replay.seats[1 - fault.seat % 2],
            fault.round,
            fault_words(fault.kind),
            fault.detail,
            fault.elapsed_ms / 1000,
            fault.output,
        )
        for result, replay in replays
        for place, fault in enumerate(replay.faults, 1)
        if replay.seats[fault.seat] == bot
    )
    return list(islice(listed, MOST_FAULTS))


def how_to_get_details(*, by_signing_in: bool) -> str:
    """Return the message that replaces the details of a bot's error, for a visitor who may not see them."""
    how = (
        "The bot's team sees them here once it has signed in."
        if by_signing_in
        else "The bot's author can ask the organiser for its own report, which has them."
    )
    return f"The details are withheld, because they may quote the bot's code. {how}"


def own_output_first(output: str, match_id: str) -> str:
    r"""Format a bot's output under two headings: the traceback from this match, and then the rest.

    One process plays many matches, so its output may hold errors from other matches. The `brisca_bot` library
    prints the match id with each error, which is how they are told apart.

    >>> output = "brisca-bot: error in match 2, at x:\nA\nbrisca-bot: error in match 1:\nB"
    >>> print(own_output_first(output, "1"))
    Its traceback in this match:
    brisca-bot: error in match 1:
    B
    The last output of the bot's process, which may include other matches:
    brisca-bot: error in match 2, at x:
    A
    """
    own, rest = split_output(output, match_id)
    parts = {
        "Its traceback in this match": own,
        "The last output of the bot's process, which may include other matches": rest,
    }
    return "\n".join(f"{title}:\n{text.rstrip()}" for title, text in parts.items() if text.strip())


def split_output(output: str, match_id: str) -> tuple[str, str]:
    """Split a bot's output into the traceback that the `brisca_bot` library printed for this match, and the
    rest.

    The first string is empty if there is no such traceback.
    """
    headings = list(_ERROR_HEADING.finditer(output))
    ends = [heading.start() for heading in headings[1:]] + [len(output)]
    spans = [
        (heading.start(), end) for heading, end in zip(headings, ends, strict=False) if heading[1] == match_id
    ]
    start, end = spans[-1] if spans else (0, 0)
    return output[start:end], output[:start] + output[end:]
