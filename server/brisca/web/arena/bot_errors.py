"""Summarises the errors that a team's bot made in one tournament, for display on the team's pages."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from brisca.arena.folder import ArenaFolder
from brisca.launching.mounts import real
from brisca.launching.supervisor import LATE_HELLO
from brisca.records.store import Store
from brisca.results.cache import Board
from brisca.results.paths import remover_for
from brisca.web.faults import own_faults, split_output

_MOST_ERRORS = 5
_OWN_LINE = re.compile(r'File "\./([^"]+)", line (\d+)')
_TIMESTAMP = re.compile(r"(?m)^( *)\d{4}-\d\d-\d\dT[\d:.]+Z ")
_CURE = re.compile(r"\nCure: .*")
_HINTS_FOR_A_DRAFT = {
    "did not answer in time": "Look for a loop in `choose` that never ends, or for work that takes too long.",
    LATE_HELLO: "The file never got as far as its call of `run`. Look for a loop above it that never ends.",
    "EOFError": "A bot has no keyboard, so it cannot call `input`. All that it may know is in `turn`.",
    "ModuleNotFoundError": "A draft can import the standard library, NumPy and brisca_bot. For another "
    "library or a second file, upload a .zip of the bot's folder, with a requirements.txt.",
}
"""Hints for a team whose code from the browser's editor failed, keyed by text that appears in the error."""
_SEE_LOG = re.compile(r" \(see logs/.{1,260}?\.log\)")


@dataclass
class BotError:
    """One way in which the bot failed, perhaps in many matches."""

    kind: str
    text: str
    output: str = ""
    link: str = ""
    """The URL that shows this error in a replay. It is empty if the error did not happen in a match."""
    times: int = 1
    hint: str = ""

    @property
    def place(self) -> tuple[str, int] | None:
        """Return the file and line of the traceback's last frame in the bot's own code, if any."""
        found = _OWN_LINE.findall(f"{self.text}\n{self.output}")
        return (found[-1][0], int(found[-1][1])) if found else None


def output_cleaner(folder: ArenaFolder, board: Board, team: str) -> Callable[[str], str]:
    """Return a function that removes timestamps and the server's paths from the output of the team's bot."""
    [spec] = [entrant.spec for entrant in board.entrants if entrant.name == team]
    homes = [spec.dir, str(real(folder.unpacked) / Path(spec.dir).name)] if spec.dir else []
    without_paths = remover_for(homes, folder.path)
    return lambda text: without_paths(_SEE_LOG.sub("", _TIMESTAMP.sub(r"\1", text))).expandtabs(4)


def bot_errors(folder: ArenaFolder, store: Store, board: Board, team: str) -> list[BotError]:
    """Return the most frequent errors of the team's bot, and then the reason why it was taken out of play, if
    it was.

    Only the bot's earliest faults are examined. Faults of the same kind that have similar messages count as
    one error.
    """
    cleaned = output_cleaner(folder, board, team)
    errors: dict[object, BotError] = {}
    for fault in own_faults(store, board, team, lambda replay: replay):
        traceback, _ = split_output(fault.output, fault.match_id)
        link = f"/matches/{fault.match_id}#{fault.anchor}"
        error = BotError(fault.kind, cleaned(fault.detail), cleaned(traceback), link, times=0)
        # Times, cards and seats differ from one occurrence to the next, so digits are left out of the key.
        key = (error.kind, re.sub(r"\d\w*", "", error.text.partition("\n")[0]))
        known = errors.setdefault(key, error)
        known.times += 1
        if error.place and not known.place:
            known.text, known.output, known.link = error.text, error.output, error.link
    found = sorted(errors.values(), key=lambda error: -error.times)[:_MOST_ERRORS]
    [benched] = [entrant.benched for entrant in board.entrants if entrant.name == team]
    is_draft = bool(board.entrants[board.numbers[team] - 1].spec.draft)
    # A draft is benched at its first failure, so the reason would only repeat that failure.
    if benched is not None and not (is_draft and found):
        found.append(BotError("stopped playing" if found else "could not play", cleaned(benched)))
    for error in found if is_draft else ():
        error.hint = next((hint for words, hint in _HINTS_FOR_A_DRAFT.items() if words in error.text), "")
        if error.hint:
            error.text = _CURE.sub("", error.text)
    return found
