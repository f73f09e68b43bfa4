"""`brisca replay`"""

import re
from typing import TYPE_CHECKING, Annotated

import typer

from brisca.cli.options import FolderArgument, TournamentOption, option
from brisca.errors import UsageError

if TYPE_CHECKING:
    from brisca.records.store import Store
    from brisca.v1.replay_pb2 import Replay


def command(
    path: FolderArgument,
    match_id: Annotated[str, typer.Argument(metavar="MATCH_ID", help="As `brisca matches` lists it.")],
    seat: Annotated[int | None, option("N", "Show only this seat's hand, notes and fault details.")] = None,
    turn: Annotated[
        str | None, option("ROUND:MOVE", "Print the Turn that the bot was sent there, as JSON.")
    ] = None,
    tournament: TournamentOption = None,
) -> None:
    """Show one match, trick by trick."""
    from brisca.cli.render.transcript import print_transcript
    from brisca.match.positions import find_turn
    from brisca.records.folder import Folder
    from brisca.wire.json import to_line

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
    print(to_line(sent))


def _stored(store: "Store", text: str, tournament: str | None) -> "Replay":
    from brisca.match.ids import MatchId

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
