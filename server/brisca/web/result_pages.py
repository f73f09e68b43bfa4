"""Renders the pages of results: the list of tournaments, and each one's standings, bots and matches."""

import zlib
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from starlette.exceptions import HTTPException

from brisca.match.ids import MatchId
from brisca.records.search import count_matches, find_matches
from brisca.records.store import Store
from brisca.records.tournament_lists import count_tournaments, tournaments_before
from brisca.results.cache import Board
from brisca.results.privacy import Reader
from brisca.results.uncounted import own_record
from brisca.review.summary import Review
from brisca.web.content import Content, number_in
from brisca.web.faults import how_to_get_details, own_faults
from brisca.web.live import Draft
from brisca.web.match_filter import SHOWN, MatchFilter
from brisca.web.pairing_link import PairingLink
from brisca.web.replays import shown_replay

_MATCHES_A_PAGE = 50
_TOURNAMENTS_A_PAGE = 20


def tournament_values(content: Content, store: Store, board: Board, reader: Reader) -> dict[str, Any]:
    """Return the template variables that all the pages of a tournament share."""
    return {
        "board": board,
        "base": f"/tournaments/{board.tournament.id}",
        "arena": store.is_arena(),
        "private": reader.among(board.entrants).sees_private,
        "withheld_details": how_to_get_details(by_signing_in=store.is_arena() and not content.published),
        "replays": reader.sees_replays_of(board),
        "pairing_link": partial(_pairing_link, board),
    }


def draft_home(content: Content, reader: Reader) -> Draft:
    """Return (a version string, a function that renders the page) for the home page of a folder of results.

    The page shows the standings if there is one tournament, and a list if there are several. Browsers fetch
    it again when the version changes. An arena has a different home page.
    """
    if content.folder.database.exists():
        with content.folder.open() as store:
            latest = tournaments_before(store, None, 2)
        if len(latest) == 1 and not latest[0].options.league:
            return draft_standings(content, latest[0].id, reader)
        if latest:
            return draft_tournaments(content, 1)
    return "waiting", lambda: content.render("waiting.html", version="waiting")


def draft_standings(content: Content, number: int, reader: Reader) -> Draft:
    with content.folder.open() as store:
        board = content.board(store, number, reader)
        values = tournament_values(content, store, board, reader)
    return board.version, lambda: content.render("standings.html", version=board.version, **values)


def draft_tournaments(content: Content, page: int) -> Draft:
    with content.folder.open() as store:
        total = count_tournaments(store)
        listed = tournaments_before(store, None, _TOURNAMENTS_A_PAGE, (page - 1) * _TOURNAMENTS_A_PAGE)
        boards = content.boards(store, [one.id for one in listed])
        rated, whole = content.results.league(store)
    league = whole.rows if page == 1 else []
    version = "-".join(
        [str(total), *(board.version for board in boards), f"{zlib.crc32(repr(league).encode()):x}"]
    )
    return version, lambda: content.render(
        "tournaments.html",
        version=version,
        arena=True,
        boards=boards,
        league=league,
        rated=len(rated),
        page=page,
        pages=_pages(total, _TOURNAMENTS_A_PAGE),
    )


def bot_page(
    content: Content, tournament: int, number: int, reader: Reader, review: Review | None = None
) -> str:
    """Render the web page about one bot in a tournament.

    `review` is the analysis of the bot's moves. If it is None, a script in the page fetches the analysis
    later.
    """
    with content.folder.open() as store:
        board = content.board(store, tournament, reader)
        name, values = (
            board.names[entrant_in(board, number)],
            tournament_values(content, store, board, reader),
        )
        row, others = own_record(store, board, name)
        redacted = reader.among(board.entrants).redacted
        faults = own_faults(store, board, name, redacted) if values["replays"] else []
    return content.render(
        "bot.html", number=number, row=row, others=others, faults=faults, review=review, **values
    )


def matches_page(content: Content, tournament: int, asked: Mapping[str, str], reader: Reader) -> str:
    """Render one page of the list of matches that pass the filters in the query parameters `asked`."""
    with content.folder.open() as store:
        board = content.board(store, tournament, reader)
        chosen = MatchFilter.from_query(board, asked)
        others = chosen._replace(uncounted=not chosen.uncounted)
        total = count_matches(store, tournament, **chosen.for_search())
        pages = _pages(total, _MATCHES_A_PAGE)
        page = min(number_in(asked.get("page") or "1"), pages)
        start = (page - 1) * _MATCHES_A_PAGE
        return content.render(
            "matches.html",
            results=list(find_matches(store, tournament, _MATCHES_A_PAGE, start, **chosen.for_search())),
            total=total,
            page=page,
            pages=pages,
            chosen=chosen,
            others=others,
            other_total=count_matches(store, tournament, **others.for_search()),
            filters=SHOWN,
            **tournament_values(content, store, board, reader),
        )


def match_page(content: Content, match_id: MatchId, reader: Reader) -> str:
    with content.folder.open() as store:
        board = content.board(store, match_id.tournament, reader)
        values = tournament_values(content, store, board, reader)
        if not values["replays"]:
            raise HTTPException(
                403, "Every entrant gets the same deals, so replays are hidden until the tournament ends."
            )
        replay = store.replay(match_id)
    if replay is None:
        raise HTTPException(404, f"Match {match_id} is not among the finished matches.")
    match = shown_replay(match_id, reader.among(board.entrants).redacted(replay), values["withheld_details"])
    return content.render("match.html", match=match, **values)


def entrant_in(board: Board, number: int) -> int:
    if number not in board.names:
        raise HTTPException(404, "There is no such bot.")
    return number


def _pairing_link(board: Board, stage: int, bots: Sequence[str | None]) -> PairingLink | None:
    """Return the link to the list of matches between the two `bots` in a stage, or None if either bot is
    missing.
    """
    if not (bots[0] and bots[1]):
        return None
    query = f"bot={board.numbers[bots[0]]}&opponent={board.numbers[bots[1]]}&stage={stage}"
    return PairingLink(f"/tournaments/{board.tournament.id}/matches?{query}", "matches", "matches")


def _pages(rows: int, size: int) -> int:
    return max(-(-rows // size), 1)
