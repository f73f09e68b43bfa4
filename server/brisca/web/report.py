"""A tournament as one HTML file that needs nothing else."""

import base64
import hashlib
import time
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, islice, zip_longest
from typing import NamedTuple

from markupsafe import Markup

from brisca.config.naming import entrant_named
from brisca.match.outcomes import CONTESTED
from brisca.records.folder import Folder
from brisca.records.packing import Result
from brisca.records.search import find_matches
from brisca.records.store import Store
from brisca.results.cache import Board, ResultsCache
from brisca.results.marks import NO_MARK, Mark
from brisca.results.privacy import Reader, Recipient
from brisca.web.handout import handout_for, losses_first, with_worst_moves
from brisca.web.rendering import STATIC, render
from brisca.web.replays import shown_replay
from brisca.web.reviews import Reviewer, short_review
from brisca.web.scripts import joined_modules


class Report(NamedTuple):
    """A finished page."""

    html: str
    replays: int
    """How many replays it holds."""
    withheld: bool
    """Whether the replays were left out because a gauntlet is unfinished."""


def make_report(
    folder: Folder, tournament: str | None, *, replays: int, show_private: bool, bot: str | None = None
) -> Report:
    """The report of a folder's tournament. With `bot` it is a hand-out for that entrant."""
    running = folder.has_referee()
    with folder.open() as store, store.snapshot():
        board = ResultsCache(1).board(store, store.tournament(tournament).id, running=running)
        return report_of(folder, store, board, replays=replays, show_private=show_private, bot=bot)


def report_of(
    folder: Folder,
    store: Store,
    board: Board,
    *,
    replays: int,
    show_private: bool = False,
    bot: str | None = None,
    mark: Mark | None = None,
    reviewer: Reviewer = short_review,
) -> Report:
    """The report of standings that are already worked out. A hand-out with a `mark` begins with that."""
    reader, handout = Reader(everything_private=show_private), None
    withheld = not reader.sees_replays_of(board)
    redact, best = reader.redacted, best_first(store, board, replays)
    if bot is None:
        board = board.showing(reader.summary(board.summary))
    else:
        entrant = entrant_named(board.entrants, bot)
        recipient = Recipient(store, board, entrant.name)
        board = board.showing(recipient.summary(board.summary))
        redact, best = recipient.redacted, losses_first(store, board, entrant.number, replays)
        handout = handout_for(folder, store, board, entrant.name, recipient, reviewer)
        best = with_worst_moves(best, store, board, handout, replays)
    chosen = [] if withheld else list(islice(best, replays))
    stored = [(result, store.replay(result.match_id)) for result in chosen]
    matches = [shown_replay(one.match_id, redact(replay)) for one, replay in stored if replay]
    script = joined_modules("report.js")
    style = "".join((STATIC / name).read_text(encoding="utf-8") for name in ("site.css", "table.css"))
    html = render(
        "report.html",
        board=board,
        base=None,
        show_private=show_private,
        handout=handout,
        mark=mark,
        NO_MARK=NO_MARK,
        pairing_link=partial(_pairing_link, board, chosen),
        move_link=lambda match, turn: any(one.id == match for one in matches) and f"#{match}/{turn}",
        results=chosen,
        matches=matches,
        withheld=withheld,
        made=time.time(),
        script=Markup(script),
        style=Markup(style),
        policy=f"default-src 'none'; script-src '{_hash(script)}'; style-src '{_hash(style)}'; "
        "img-src data:; base-uri 'none'; form-action 'none'",
    )
    return Report(html, len(matches), withheld)


def _pairing_link(board: Board, held: Sequence[Result], stage: int, bots: Sequence[str | None]) -> str | None:
    """The link to the first of the pairing's replays that the report holds."""
    pair, deals = (
        {board.numbers.get(bot or "") for bot in bots},
        board.tournament.settings.deals_of_stage(stage - 1),
    )
    return next(
        (f"#{one.match_id}" for one in held if {one.first, one.second} == pair and one.deal in deals), None
    )


def best_first(store: Store, board: Board, most: int) -> Iterator[Result]:
    """The matches whose replays a report should hold, beginning with those of the last stage."""
    settings = board.tournament.settings
    for stage in reversed(range(len(settings.stage) or 1)):
        yield from _of_stage(store, board, most, settings.deals_of_stage(stage) if settings.stage else None)


def _of_stage(store: Store, board: Board, most: int, numbers: range | None) -> Iterator[Result]:
    """A deal from each pairing, the best-placed first; then a second from each, and so on."""
    places = {board.numbers[row.bot]: place for place, row in enumerate(board.rows)}
    counted = {board.numbers[row.bot] for row in board.rows if row.status != "disqualified"}
    deals: dict[tuple[int, int], list[list[Result]]] = {}
    results = find_matches(store, board.tournament.id, deals=numbers) if most else ()
    for (first, second, _), legs in groupby(results, lambda one: (one.first, one.second, one.deal)):
        kept = deals.setdefault((first, second), [])
        if len(kept) < most and {first, second} <= counted:
            dealt = [leg for leg in legs if leg.ending in CONTESTED]
            kept += [dealt] if dealt else []
    pairings = sorted(deals, key=lambda pairing: sorted((places[bot] for bot in pairing), reverse=True))
    for turn in zip_longest(*(deals[pairing] for pairing in pairings), fillvalue=()):
        for deal in turn:
            yield from deal


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
