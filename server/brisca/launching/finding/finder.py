"""Works out which of the submitted files are the bot, looking inside archives and Jupyter notebooks too."""

import contextlib
import hashlib
import tempfile
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from brisca.config.file_kinds import ARCHIVE_SUFFIX
from brisca.config.run_line import OTHER_ARCHIVES
from brisca.config.values import shown
from brisca.launching.archive_members import BadArchive, Deadline, Member, members_of, within_limits
from brisca.launching.finding.candidates import Certainty, PossibleBot, candidates_in, undescribed
from brisca.launching.finding.files import (
    Files,
    Parts,
    Undecided,
    new_file,
    suffix_of,
    tidied,
    under,
)
from brisca.launching.finding.layout import is_data, laid_out
from brisca.launching.finding.notebooks import scripts_of
from brisca.text import listed

_MOST_NESTING = 3
_MOST_OPENED = 50
"""The most nested archives and Jupyter notebooks that are opened in the search of one submission."""
_NAMES_LISTED = 6


class Found(NamedTuple):
    """The bot that was found among the files that someone submitted."""

    files: Files
    """The files of the bot's folder, which always include a bot.toml."""
    program: str
    """The path of the bot's program or folder among the submitted files."""


class SeveralBots(Undecided):
    """More than one program could be the bot."""

    def __init__(self, message: str, choices: Sequence[str]) -> None:
        super().__init__(message)
        self.choices = choices


class _Layer(NamedTuple):
    """One set of files in which to look for a bot: a submission's own files, or those of an archive in it."""

    archive: Parts
    """The path, within the submission, of the archive that holds this set of files.

    If archives are nested, the path goes through each of them. It is empty for the submission's own files.
    """
    files: Files
    beside: Files
    """The data files, such as a model's weights, that were submitted next to this archive and not inside it.
    """


class _Option(NamedTuple):
    """A program that could be the bot, with the set of files (the layer) in which it was found."""

    layer: _Layer
    candidate: PossibleBot

    @property
    def label(self) -> str:
        path = self.candidate.path
        is_folder = self.candidate.has_bot_toml or self.candidate.is_project
        label = "/".join((*self.layer.archive, *(path[:-1] if is_folder else path))) or path[-1]
        return label.removesuffix(".py") if label.lower().endswith(".ipynb.py") else label


@contextlib.contextmanager
def find_bot(files: Files, choice: str = "") -> Iterator[Found]:
    """Find the single bot among `files` and yield it. Its files can be read until the block ends.

    Raises BadArchive if there is no bot, and its subclass SeveralBots if there are several. `choice` picks
    among several, by one of the paths that `SeveralBots.choices` lists.
    """
    if all(member.kind == "folder" for member in files.values()):
        raise BadArchive("holds no files")
    with contextlib.ExitStack() as stack:
        search = _Search(stack)
        options = list(search.options_in(_Layer((), files, {})))
        certainty = max((option.candidate.certainty for option in options), default=Certainty.ANY_PROGRAM)
        if certainty < Certainty.PLAYS and search.failures:
            # The bot is most likely in the file that could not be opened.
            raise search.failures[0]
        if not options:
            raise BadArchive(_why_none(files))
        best = _without_copies([option for option in options if option.candidate.certainty == certainty])
        chosen = [option for option in best if option.label == choice]
        chosen = chosen or [option for option in best if is_chosen(option.label, choice)] or best
        if len(chosen) > 1:
            raise _several([option.label for option in chosen], certainty)
        [option] = chosen
        yield Found(laid_out(option.layer.files, option.candidate, option.layer.beside), option.label)


def holds_a_bot(members: Sequence[Member]) -> bool:
    """Whether at least one program among these files is certainly a bot."""
    with contextlib.suppress(BadArchive), contextlib.ExitStack() as stack:
        options = _Search(stack).options_in(_Layer((), tidied(members), {}))
        return any(option.candidate.certainty is Certainty.PLAYS for option in options)
    return False


def is_chosen(label: str, choice: str) -> bool:
    """Whether `choice`, the path that a user typed to pick one of several programs, matches the path `label`.

    The user may leave out the leading folders of the path.
    """
    return f"/{label}".endswith(f"/{choice.strip('/')}")


class _Search:
    """The search for a bot in one submission, which opens any nested archives and Jupyter notebooks.

    The limits on opening them apply to the whole submission, and not to each archive alone.
    """

    def __init__(self, stack: contextlib.ExitStack) -> None:
        self.failures: list[BadArchive] = []
        self._stack = stack
        self._opened = 0
        self._unpacked: list[Member] = []

    def options_in(self, layer: _Layer) -> Iterator[_Option]:
        layer = layer._replace(files=self._with_scripts(layer.files))
        yield from (_Option(layer, candidate) for candidate in candidates_in(layer.files))
        for parts, member in undescribed(layer.files).items():
            if ARCHIVE_SUFFIX.search(parts[-1]):
                self._count_one()
                path, siblings = (*layer.archive, *parts), under(layer.files, parts[:-1])
                try:
                    files = self._open(member, len([part for part in path if ARCHIVE_SUFFIX.search(part)]))
                except BadArchive as error:
                    self.failures.append(type(error)(f"holds {shown('/'.join(path))}, which {error}"))
                    continue
                beside = {name: one for name, one in siblings.items() if not name[1:] and is_data(name, one)}
                yield from self.options_in(_Layer(path, files, beside))

    def _count_one(self) -> None:
        self._opened += 1
        if self._opened > _MOST_OPENED:
            raise BadArchive(
                f"holds more than {_MOST_OPENED} archives and notebooks, which is the limit: add a bot.toml"
            )

    def _open(self, archive: Member, nesting: int) -> Files:
        if nesting > _MOST_NESTING:
            raise BadArchive(f"lies more than {_MOST_NESTING} archives deep, which is the limit")
        copy = self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        copy.writelines(archive.chunks())
        members = self._stack.enter_context(members_of(copy))
        self._unpacked = list(within_limits([*self._unpacked, *members]))
        return tidied(members)

    def _with_scripts(self, files: Files) -> Files:
        """Return the files with each notebook replaced by the Python scripts that are made from it.

        A script never overwrites another file.
        """
        result = dict(files)
        for parts in undescribed(files):
            if suffix_of(parts) == ".ipynb":
                self._count_one()
                try:
                    scripts = scripts_of(result.pop(parts), parts[-1])
                except BadArchive as error:
                    self.failures.append(error)
                    continue
                for name, source in scripts.items():
                    result.setdefault((*parts[:-1], name), new_file(name, source.encode(errors="replace")))
        return result


def _without_copies(options: Sequence[_Option]) -> list[_Option]:
    """Remove duplicates from the programs that could be the bot.

    Duplicates arise when, for example, someone submits both a folder and a zip of that folder.
    """
    if not 1 < len(options) <= _NAMES_LISTED:
        return list(options)
    deadline, distinct = Deadline(), dict[object, _Option]()
    for option in options:
        path, digests = option.candidate.path, {}
        for parts, member in under(option.layer.files, path[:-1]).items():
            if member.kind == "file" and not ARCHIVE_SUFFIX.search(parts[-1]):
                deadline.check()
                digest = hashlib.sha256()
                for chunk in member.chunks():
                    digest.update(chunk)
                digests[parts] = digest.digest()
        distinct.setdefault((digests.get(path[-1:]), frozenset(digests.items())), option)
    return list(distinct.values())


def _several(labels: Sequence[str], certainty: Certainty) -> SeveralBots:
    names = [shown(label) for label in labels]
    places = " and ".join(names) if len(names) == 2 else listed(names, _NAMES_LISTED)
    if certainty is Certainty.PLAYS:
        return SeveralBots(f"holds more than one bot, in {places}: hand in only one of them", labels)
    return SeveralBots(
        f"holds the programs {places}, and none of them calls the kit's `run`: "
        "call it in the bot's file, as in run(choose), or add a bot.toml that says what to run",
        labels,
    )


def _why_none(files: Files) -> str:
    names = ["/".join(parts) for parts, member in files.items() if member.kind != "folder"]
    if special := next((member.name for member in files.values() if member.kind == "special"), None):
        return f"holds {shown(special)}, which is not an ordinary file, folder or link"
    if text := next((name for name in names if name.lower().endswith((".py.txt", ".ipynb.txt"))), None):
        return f"holds {shown(text)}, whose name has an extra .txt from an editor: rename it"
    if packed := next((name for name in names if name.lower().endswith(OTHER_ARCHIVES)), None):
        return f"holds {shown(packed)}, a kind of archive that is not read: make it a .zip or a .tar.gz"
    return (
        f"holds no bot.toml and no program that the referee knows how to run, only "
        f"{listed([shown(name) for name in names], _NAMES_LISTED)}: "
        "hand in the bot's source, and add a bot.toml if it uses none of the kits"
    )
