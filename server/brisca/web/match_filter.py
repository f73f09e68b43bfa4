"""Reads the filters for a list of a tournament's matches from the query string of a URL."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from starlette.exceptions import HTTPException

from brisca.records.packing import Result
from brisca.results.cache import Board
from brisca.web.content import number_in

SHOWN = {"": "All matches", "lost": "Lost by the bot", "faults": "With a fault"}


class MatchFilter(NamedTuple):
    """The filters for a list of matches.

    By default the list has all the matches that count in the standings.
    """

    board: Board
    bot: int | None
    opponent: int | None
    stage: int | None
    """The stage's number, counted from 1."""
    show: str
    uncounted: bool

    @classmethod
    def from_query(cls, board: Board, asked: Mapping[str, str]) -> Self:
        """Build the filters from a URL's query parameters.

        An unknown value or a contradictory combination raises HTTPException, and is never silently ignored.
        """
        bot, opponent, stage = (
            number_in(asked[key]) if asked.get(key) else None for key in ("bot", "opponent", "stage")
        )
        show = asked.get("show", "")
        if any(number and number not in board.names for number in (bot, opponent)):
            raise HTTPException(404, "There is no such bot.")
        if show not in SHOWN:
            raise HTTPException(404, "There is no such filter.")
        if stage and stage > len(board.summary.stages):
            raise HTTPException(404, "There is no such stage.")
        if not bot and show == "lost":
            raise HTTPException(400, "Choose the bot whose losses you want to see.")
        if not bot:
            bot, opponent = opponent, None
        if bot and bot == opponent:
            raise HTTPException(400, "A bot does not play itself. Choose another opponent.")
        return cls(board, bot, opponent, stage, show, uncounted=bool(asked.get("uncounted")))

    def query(self) -> dict[str, Any]:
        fields = {**self._asdict(), "board": None, "uncounted": int(self.uncounted)}
        return {key: value for key, value in fields.items() if value}

    def for_search(self) -> dict[str, Any]:
        """Return the filters as keyword arguments for the functions in `records/search.py`."""
        settings = self.board.tournament.settings
        return {
            "bot": self.bot,
            "opponent": self.opponent,
            "deals": settings.deals_of_stage(self.stage - 1) if self.stage and settings.stage else None,
            "left_out": self.board.left_out_for(self.bot, self.opponent),
            "uncounted": self.uncounted,
            **({self.show: True} if self.show else {}),
        }

    def admits(self, result: Result) -> bool:
        """Return whether a match passes the filters, assuming that it counts in the standings.

        static/published.js applies the same filters in the browser.
        """
        faulty = {
            bot for bot, faults in ((result.bot0, result.faults0), (result.bot1, result.faults1)) if faults
        }
        return (
            {self.bot, self.opponent} <= {None, result.first, result.second}
            and self.stage in (None, self.board.tournament.settings.stage_of_deal(result.deal) + 1)
            and (self.show != "lost" or result.winner != self.bot)
            and (self.show != "faults" or (self.bot in faulty if self.bot else bool(faulty)))
        )
