"""Show one match, trick by trick."""

import os
import re
from pathlib import Path

from brisca.cli import options
from brisca.cli.output_file import with_output_file
from brisca.cli.render.transcript import print_transcript
from brisca.errors import UsageError
from brisca.match.ids import MatchId
from brisca.match.positions import find_turn
from brisca.records.export import replays_in
from brisca.records.export_file import opened_export
from brisca.records.folder import Folder
from brisca.records.store import Store
from brisca.v1.replay_pb2 import Replay
from brisca.wire.turn_json import turn_line


@with_output_file
def command(
    path: Path = options.FOLDER_OR_EXPORT,
    match_id: str = options.argument("MATCH_ID", "The match's id, as `brisca matches` lists it."),
    seat: int | None = options.option("N", "Show only this seat's hand, notes and fault details."),
    turn: str | None = options.option("ROUND:MOVE", "Print the Turn that the bot was sent there, as JSON."),
    tournament: str | None = options.TOURNAMENT,
) -> None:
    if os.path.isfile(path) or str(path) == "-":
        replay = _exported(path, match_id, tournament)
    else:
        with Folder(path).open() as store:
            replay = _stored(store, match_id, tournament)
    if seat is not None and seat not in range(len(replay.seats)):
        seats = ", ".join(f"{number} ({name})" for number, name in enumerate(replay.seats))
        raise UsageError(f"match {replay.match_id} has no seat {seat}: its seats are {seats}")
    if turn is None:
        print_transcript(replay, seat)
        return
    place = re.fullmatch(r"([0-9]{1,9}):([0-9]{1,9})", turn)
    if not place:
        raise UsageError(f"--turn takes a round and a move, both from 1, such as 2:17, not {turn}")
    sent = find_turn(replay, int(place[1]), int(place[2]))
    if seat not in (None, sent.observation.seat):
        raise UsageError(f"turn {turn} was seat {sent.observation.seat}'s, not seat {seat}'s")
    print(turn_line(sent))


def _exported(path: Path, text: str, tournament: str | None) -> Replay:
    with opened_export(path, tournament) as (file, name):
        for replay in replays_in(file, name):
            if replay.match_id == text.strip().lower():
                return replay
    raise UsageError(f"match {text} is not in {name}")


def _stored(store: Store, text: str, tournament: str | None) -> Replay:
    try:
        wanted = MatchId.parse(text.strip().lower())
    except ValueError as error:
        raise UsageError(f"{error}. `brisca matches` lists them.") from None
    if tournament is not None:
        chosen = store.tournament(tournament).id
        if wanted.tournament not in (1, chosen):
            raise UsageError(f"match {wanted} is of tournament {wanted.tournament}: leave out --tournament")
        wanted = wanted._replace(tournament=chosen)
    if (replay := store.replay(wanted)) is not None:
        return replay
    legs = [str(other) for leg in range(3) if store.replay(other := wanted._replace(leg=leg)) is not None]
    cure = f"Did you mean {' or '.join(legs)}?" if legs else "`brisca matches` lists those that are."
    raise UsageError(f"match {wanted} is not stored in {store.path.parent}. {cure}")
