"""Renders a tournament's report, which is a single self-contained HTML file."""

import base64
import hashlib
import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from markupsafe import Markup

from brisca.config.naming import entrant_named
from brisca.records.folder import Folder
from brisca.records.packing import Result
from brisca.records.store import Store
from brisca.results.cache import Board, ResultsCache
from brisca.results.marks import NO_MARK, Mark
from brisca.results.privacy import Reader, Recipient
from brisca.web.faults import how_to_get_details
from brisca.web.handout import handout_for
from brisca.web.held_replays import deciding_matches, for_a_handout, for_a_tournament
from brisca.web.pairing_link import PairingLink
from brisca.web.rendering import STATIC, render
from brisca.web.replays import shown_replay
from brisca.web.reviews import Reviewer, short_review
from brisca.web.scripts import joined_modules


class RenderedReport(NamedTuple):
    """The HTML of a report, with a summary of which replays it includes."""

    html: str
    replays: int
    """The number of replays that the report includes."""
    withheld: bool
    """Whether the replays were left out because other entrants may still have to play the same cards."""


def make_report(
    folder: Folder, tournament: str | None, *, replays: int | None, show_private: bool, bot: str | None = None
) -> RenderedReport:
    """Render a tournament's HTML report. If `bot` is given, render the private report for that bot's author.

    `replays` limits the number of replays. If it is None, the report includes every replay that it links to,
    and adds others to bring the total up to twenty.
    """
    running = folder.has_referee()
    with folder.open() as store, store.snapshot():
        board = ResultsCache(1).board(store, store.tournament(tournament).id, running=running)
        return report_of(folder, store, board, replays=replays, show_private=show_private, bot=bot)


def report_of(
    folder: Folder,
    store: Store,
    board: Board,
    *,
    replays: int | None,
    show_private: bool = False,
    bot: str | None = None,
    mark: Mark | None = None,
    reviewer: Reviewer = short_review,
) -> RenderedReport:
    """Render a tournament's HTML report from `board`, its standings, which the caller has already computed.

    `replays` limits the number of replays that are included. If `bot` is given, the report is the private one
    for that bot's author, and it begins with the student's grade if `mark` is given.
    """
    reader, handout = Reader(everything_private=show_private), None
    withheld = not reader.sees_replays_of(board)
    redact, deciders = reader.redacted, {}
    if bot is None:
        board, deciders = board.showing(reader.summary(board.summary)), deciding_matches(store, board)
        chosen = for_a_tournament(store, board, deciders.values(), 0 if withheld else replays)
    else:
        entrant = entrant_named(board.entrants, bot)
        recipient = Recipient(store, board, entrant.name)
        board, redact = board.showing(recipient.summary(board.summary)), recipient.redacted
        handout = handout_for(folder, store, board, entrant.name, recipient, reviewer)
        chosen = for_a_handout(store, board, handout, 0 if withheld else replays)
        if handout.shows_field:
            deciders = {
                key: one for key, one in deciding_matches(store, board).items() if entrant.name in key[1]
            }
            chosen += [
                one for one in deciders.values() if one not in chosen and replays is None and not withheld
            ]
    stored = [(result, store.replay(result.match_id)) for result in chosen]
    note = how_to_get_details(by_signing_in=False)
    matches = [shown_replay(one.match_id, redact(replay), note) for one, replay in stored if replay]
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
        pairing_link=partial(_pairing_link, {key: one for key, one in deciders.items() if one in chosen}),
        move_link=lambda match, turn: any(one.id == match for one in matches) and f"#{match}/{turn}",
        results=chosen,
        matches=matches,
        withheld=withheld,
        made=time.time(),
        inline_script=Markup(script),
        style=Markup(style),
        policy=f"default-src 'none'; script-src '{_hash(script)}'; style-src '{_hash(style)}'; "
        "img-src data:; base-uri 'none'; form-action 'none'",
    )
    return RenderedReport(html, len(matches), withheld)


def _pairing_link(
    held: Mapping[tuple[int, frozenset[str | None]], Result], stage: int, bots: Sequence[str | None]
) -> PairingLink | None:
    """Return the link to the match that decided the contest between `bots` in a knockout or Swiss stage.

    Return None if the HTML report does not include that match's replay.
    """
    decider = held.get((stage - 1, frozenset(bots)))
    return PairingLink(f"#{decider.match_id}", "deciding match", "last match") if decider else None


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
