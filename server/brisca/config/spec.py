"""Defines `BotSpec`, which says how to run a bot, and `Entrant`, which is a bot entered in a tournament."""

import json
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

SANDBOX_MEMORY = 2 * 2**30
"""The bytes of memory that a sandboxed bot may use, unless the organiser gives it another limit."""


@dataclass(frozen=True)
class BotSpec:
    """A description of how to run one bot, with absolute paths. It is stored for `brisca resume`."""

    name: str
    kind: Literal["house", "python", "command", "remote"] = "command"
    run: tuple[str, ...] = ()
    """What to run: a built-in bot's name, a Python script and its arguments, or a command and its arguments.
    """
    stdio: bool = False
    """Whether the bot exchanges lines of JSON on standard input and output, instead of using gRPC itself.

    The referee runs such a bot behind a helper program that translates between the two.
    """
    dir: str = ""
    """The bot's working directory. It is empty for built-in bots, and for remote bots, which run elsewhere.
    """
    folder: bool = False
    """Whether the bot was given as a folder, so that everything in `dir` belongs to this bot."""
    archive: str = ""
    """The path of the submitted files, if the bot runs from a copy that the referee makes of them.

    The path is that of an archive, a folder with no bot.toml, or a single file. Most other fields stay empty
    until the bot has been found there and copied into `dir`.
    """
    organisers_keys: dict[str, Any] = field(default_factory=dict)
    """The settings that the organiser wrote in this bot's [[bot]] table of the tournament file.

    They override the settings in the author's bot.toml whenever that file is read.
    """
    build: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    memory: int | None = None
    """The bot's memory limit in the sandbox, in bytes. None means `SANDBOX_MEMORY`."""
    cpus: float = 1
    cpus_set_by: Literal["author", "organiser"] | None = None
    """Who set `cpus` for this bot: its author in bot.toml, the organiser in its [[bot]] table, or nobody."""
    gpus: float = 0
    """The number of GPUs that the bot reserves on a cluster."""
    reference: bool = False
    token_file: str | None = None
    problem: str | None = None
    """The reason why the bot can never start, such as a mistake in its bot.toml, or None if there is none."""
    threads: int | None = None
    """The most processes and threads that the bot may have in the sandbox. None means the default limit."""
    hosted_version: int = 0
    """The version number of a bot that a team uploaded to an arena (a contest server), or else 0.

    A team's versions are counted from 1. An uploaded version has been built already, and is always treated as
    untrusted code.
    """
    draft: str = ""
    """A random id if this bot is unsubmitted code that a team is running from the web editor, or else empty.
    """
    in_challenge: bool = False
    """Whether this spec is for unrated matches that a team requested from an arena (a contest server).

    A bot's unrated matches run in different processes from its rated matches.
    """
    play_env: dict[str, str] = field(default_factory=dict)
    """The environment variables given with `--env`, which override those in `env`.

    The build does not get them, because two bots may share one build.
    """
    redirected: bool = False
    """Whether the organiser swapped in this program with `--replace NAME=SPEC`.

    If so, the bot's entry in the tournament file no longer describes the program.
    """

    @cached_property
    def identity(self) -> str:
        """A string that identifies this exact program: the bot's name, plus a suffix if one is needed.

        On an arena (a contest server), one name can stand for several programs. The suffix then gives the
        version number or the draft's id, and says whether the program is playing unrated matches.

        >>> BotSpec("ana").identity, BotSpec("ana", hosted_version=3, in_challenge=True).identity
        ('ana', 'ana/v3/challenge')
        """
        return "/".join([self.name, *self.qualifiers])

    @property
    def qualifiers(self) -> list[str]:
        qualifiers = []
        if self.hosted_version:
            qualifiers.append(f"v{self.hosted_version}")
        if self.draft:
            qualifiers.append(f"draft-{self.draft}")
        if self.in_challenge:
            qualifiers.append("challenge")
        return qualifiers

    @property
    def hosted(self) -> bool:
        """Whether a team sent this bot to an arena (a contest server), by upload or from the web editor."""
        return bool(self.hosted_version or self.draft)

    @property
    def remote(self) -> bool:
        return self.kind == "remote"

    @property
    def cores(self) -> int:
        return max(math.ceil(self.cpus), 1)

    def moved_to(self, folder: Path) -> Self:
        """Return this spec for a copy of the bot's folder at `folder`, with its paths pointing into the copy.

        >>> BotSpec("ana", run=("/old/bot", "--data=/old/d", "/x"), dir="/old").moved_to(Path("/new")).run
        ('/new/bot', '--data=/new/d', '/x')
        """

        def moved(path: str) -> str:
            is_own = Path(path).is_relative_to(self.dir)
            return str(folder / Path(path).relative_to(self.dir)) if is_own else path

        return self.with_paths(str(folder), moved)

    def with_paths(self, home: str, moved: Callable[[str], str]) -> Self:
        """Return this spec with `dir` set to `home`, and `moved` applied to each word that could be a path.

        Those words are the words of the bot's commands, the values of flags such as --data=FILE, and the
        values of its environment variables.
        """

        def word(text: str) -> str:
            flag, equals, path = text.partition("=") if text.startswith("-") else ("", "", text)
            return flag + equals + moved(path)

        return replace(
            self,
            dir=home,
            run=tuple(map(word, self.run)),
            build=tuple(map(word, self.build)),
            env={name: word(value) for name, value in self.env.items()},
        )

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Rebuild a spec from the output of `to_json`. A field that is missing takes its default."""
        fields = json.loads(text)
        return cls(**fields | {key: tuple(fields.get(key, ())) for key in ("run", "build")})


@dataclass(frozen=True)
class Entrant:
    """A bot as it is entered in one tournament."""

    number: int
    """The bot's position in the order of entry, counted from 1."""
    spec: BotSpec
    program: dict[str, str] | None = None
    """A digest of each of the bot's program files, by file name. It is None until the bot has been built."""
    version: str = ""
    benched: str | None = None
    """The reason why the bot was benched (taken out of play after failures), or None if it was not."""
    disqualified: str | None = None
    """The reason why the bot was disqualified, or None if it was not."""

    def __hash__(self) -> int:
        return self.number

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def reference(self) -> bool:
        return self.spec.reference
