"""Deal and play every replay again, and name the first wrong step of each bad one."""

import os
from collections.abc import Iterator
from pathlib import Path

from brisca.cli import options
from brisca.cli.render.columns import shown
from brisca.errors import BriscaError
from brisca.records.export_file import opened_export
from brisca.records.folder import Folder
from brisca.records.verification import Verification
from brisca.text import count


def command(
    path: Path = options.FOLDER_OR_EXPORT,
    tournament: str | None = options.TOURNAMENT,
) -> None:
    is_folder = os.path.isdir(path)
    checked = Verification()
    problems = 0
    for problem in _folder(checked, path, tournament) if is_folder else _export(checked, path, tournament):
        print(shown(problem), flush=True)
        problems += 1
    if checked.bad:
        raise BriscaError(f"{checked.bad:,} of {count(checked.matches, 'match')} failed verification")
    if problems:
        raise BriscaError("the pairings failed verification")
    print(f"Verified {count(checked.matches, 'match')} and {count(checked.moves, 'move')}.")
    if is_folder:
        return
    if checked.lone_legs:
        print(
            f"{count(checked.lone_legs, 'leg')} could not be compared with the other leg "
            "of the deal, which was not next to it."
        )
    if checked.in_order:
        print(f"Fingerprint: {checked.fingerprint}")
    else:
        print("They are not in the schedule's order, so a repeated match would have gone unnoticed.")


def _folder(checked: Verification, path: Path, tournament: str | None) -> Iterator[str]:
    with Folder(path).open() as store:
        for one in store.tournaments() if tournament is None else [store.tournament(tournament)]:
            yield from checked.of_store(store, one.id)
            if not checked.bad:
                # This import is delayed because it loads NumPy, which checking the replays does not need.
                from brisca.results.stages import Stages

                with store.snapshot():
                    problems = list(Stages(store, one).problems())
                yield from problems


def _export(checked: Verification, path: Path, tournament: str | None) -> Iterator[str]:
    with opened_export(path, tournament) as (file, name):
        yield from checked.of_export(file, name)
