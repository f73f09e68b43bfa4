"""Collects the content of the private report for one bot's author: faults, a review and logs."""

from dataclasses import dataclass

from brisca.filenames import logs_of
from brisca.formats import kinds_of
from brisca.launching.output import end_of_log
from brisca.records.folder import Folder
from brisca.records.store import Store
from brisca.results.cache import Board
from brisca.results.privacy import Recipient
from brisca.results.standings import Standing
from brisca.results.uncounted import own_record
from brisca.review.summary import Review
from brisca.web.faults import ListedFault, own_faults
from brisca.web.reviews import Reviewer

_MOST_LOGS = 8
_LOG_BYTES = 32 * 2**10


@dataclass(frozen=True)
class Handout:
    """The part of a report that is about one entrant, and that only this entrant may see."""

    row: Standing
    others: list[Standing]
    faults: list[ListedFault]
    review: Review | None
    logs: dict[str, str]
    """The last part of each of the bot's logs, keyed by the label of its process, such as "build" or "seat0".
    """
    shows_field: bool
    """Whether the report includes the standings of all the bots.

    It does not if entrants play only fixed opponents, as when a class is graded, because the standings would
    reveal other students' grades.
    """
    tournament: str
    """The name that the report uses for the tournament."""


def handout_for(
    folder: Folder, store: Store, board: Board, bot: str, recipient: Recipient, reviewer: Reviewer
) -> Handout:
    # Leave the logs out in an arena, where they belong to the house bots and cover all its tournaments.
    logs = _logs(folder, bot) if recipient.sees_output and not store.is_arena() else {}
    settings, name = board.tournament.settings, board.summary.name
    private = not all(kind.entrants_meet for kind in kinds_of(settings))
    # By default a tournament of two bots is named after them. If it has since grown into a class's gauntlet,
    # that name could reveal a classmate to the reader.
    named_after_bots = "-vs-" in name
    return Handout(
        *own_record(store, board, bot),
        own_faults(store, board, bot, recipient.redacted) if recipient.sees_replays else [],
        reviewer(store, board, board.numbers[bot]) if recipient.sees_replays else None,
        {label: recipient.without_paths(text).expandtabs(4) for label, text in logs.items()},
        shows_field=not private,
        tournament="the gauntlet" if private and named_after_bots else name,
    )


def _logs(folder: Folder, bot: str) -> dict[str, str]:
    logs = logs_of(folder.logs, bot)
    labels = sorted(logs, key=lambda label: (len(label), label))[:_MOST_LOGS]
    return {label: end_of_log(logs[label], _LOG_BYTES).decode(errors="replace") for label in labels}
