"""Verifies every replay of an export or a folder, in constant memory.

A duplicate deal is played twice with the sides swapped, and each of its two matches is called a leg.
"""

import hashlib
import io
from collections.abc import Iterator, Mapping
from typing import Any

from brisca.errors import BriscaError, UsageError
from brisca.match.audit import WrongStep, audit
from brisca.match.ids import MatchId
from brisca.match.scoresheet import FORMAT_VERSION, FinishedMatch
from brisca.records.compression import unpack_replay
from brisca.records.export import replay_from_json
from brisca.records.export_file import parsed_lines
from brisca.records.packing import Result, pack
from brisca.records.store import RESULT_COLUMNS, Store
from brisca.v1 import replay_pb2

_LEGS_STORED = (
    "SELECT count(*) FROM matches WHERE (tournament, first, second, deal, superseded) "
    "= (m.tournament, m.first, m.second, m.deal, m.superseded)"
)


class Verification:
    """Verifies replays and counts them. `of_export` and `of_store` yield a message for each bad match."""

    def __init__(self) -> None:
        self.matches = self.moves = self.bad = 0
        self.in_order = True
        """Whether the matches have come in the order of their ids.

        If they have not, some mistakes may be missed, because each match is compared only with the one before
        it.
        """
        self._legs = self._joined_legs = 0
        self._digests = hashlib.sha256()
        self._previous: tuple[MatchId, replay_pb2.Replay] | None = None

    @property
    def fingerprint(self) -> str:
        return self._digests.hexdigest()

    @property
    def lone_legs(self) -> int:
        """The number of valid matches whose return match was not found directly before or after them.

        Only duplicate deals are counted, which are played twice with the sides swapped.
        """
        return self._legs - self._joined_legs

    def of_export(self, file: io.BufferedReader, name: str) -> Iterator[str]:
        for number, fields in parsed_lines(file, name):
            self.matches += 1
            place = f"line {number}"
            try:
                if isinstance(fields, str):
                    raise ValueError(fields)
                if isinstance(match_id := fields.get("match_id", fields.get("matchId")), str):
                    place = f"match {match_id[:64]} (line {number})"
                _refuse_newer(fields.get("format_version", fields.get("formatVersion")), name)
                self._check(replay_from_json(fields))
            except WrongStep as wrong:
                yield self._failed(f"{place}, {wrong}")
            except ValueError as error:
                yield self._failed(f"{place}: {str(error)[:300]}")

    def of_store(self, store: Store, tournament: int) -> Iterator[str]:
        """Verify all of a tournament's stored matches, and yield a message for each bad one.

        Matches that the organiser has voided are included. The figures in each match's database row must
        agree with its replay.
        """
        with store.snapshot():
            names = {entrant.number: entrant.name for entrant in store.entrants(tournament)}
            set_aside = None
            for superseded, legs, data, *columns in store.query(
                f"SELECT superseded, ({_LEGS_STORED}), data, {RESULT_COLUMNS} "
                "FROM matches AS m LEFT JOIN replays ON match = id "
                "WHERE tournament = ? ORDER BY first, second, deal, superseded, leg",
                (tournament,),
            ):
                self.matches += 1
                row = Result._make(columns)
                if superseded != set_aside:
                    set_aside, self._previous = superseded, None
                try:
                    replay = _unpacked(data)
                    _refuse_newer(replay.format_version, str(store.path))
                    _check_row(row, replay, self._check(replay), names)
                    if row.leg and legs != 2:
                        raise WrongStep("deal", "its other leg is missing")
                except WrongStep as wrong:
                    kind = "superseded match" if superseded else "match"
                    yield self._failed(f"{kind} {_row_id(row)}, {wrong}")

    def _failed(self, problem: str) -> str:
        self.bad += 1
        return problem

    def _check(self, replay: replay_pb2.Replay) -> FinishedMatch:
        previous, self._previous = self._previous, None
        finished = audit(replay)
        match_id = MatchId.parse(replay.match_id)
        self._previous = (match_id, replay)
        self.moves += finished.moves
        self._digests.update(finished.digest)
        self._legs += bool(replay.leg)
        if previous is None:
            return finished
        previous_id, other = previous
        self.in_order &= previous_id <= match_id
        if previous_id == match_id:
            raise WrongStep("heading", "the same match comes just before it")
        if other.deal_id == replay.deal_id:
            _check_legs(other, replay)
            self._joined_legs += 2
        return finished


def _check_legs(other: replay_pb2.Replay, replay: replay_pb2.Replay) -> None:
    if other.deal_key and replay.deal_key and other.deal_key != replay.deal_key:
        raise WrongStep("deal key", f"it differs from that of the other leg, {other.match_id}")
    if other.seats[:2] != replay.seats[:2][::-1]:
        raise WrongStep("heading", f"the seats are not those of the other leg, {other.match_id}, swapped")
    if other.rules != replay.rules:
        raise WrongStep("heading", f"the rules are not those of the other leg, {other.match_id}")


def _refuse_newer(version: Any, name: str) -> None:
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise UsageError(
            f"{name} has replays of format {version}, and this referee reads format {FORMAT_VERSION}. "
            "Upgrade brisca-referee to verify it."
        )


def _unpacked(data: object) -> replay_pb2.Replay:
    if not isinstance(data, bytes):
        raise WrongStep("replay", "it is missing")
    try:
        return unpack_replay(data)
    except BriscaError as error:
        raise WrongStep("replay", str(error)) from None


def _row_id(row: Result) -> str:
    return str(row.match_id) if row.leg in (0, 1, 2) else row.match_id.deal_id


def _check_row(
    row: Result, replay: replay_pb2.Replay, finished: FinishedMatch, names: Mapping[int, str]
) -> None:
    if MatchId.parse(replay.match_id) != row.match_id:
        raise WrongStep("stored result", f"its replay is that of match {replay.match_id}")
    bots = (row.bot0, row.bot1)
    if set(bots) != {row.first, row.second} or tuple(map(names.get, bots)) != finished.sides:
        raise WrongStep("stored result", f"its bots are not the replay's, {' and '.join(finished.sides)}")
    true = pack(row.match_id, bots, finished).result
    for column, stored, replayed in zip(Result._fields, row, true, strict=True):
        if stored != replayed:
            what = f"{column} is not the replay's"
            if not isinstance(replayed, bytes):
                what = f"{column} is {stored!r}, but the replay gives {replayed}"
            raise WrongStep("stored result", what)
