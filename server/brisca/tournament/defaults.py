"""Chooses the defaults that depend on which bots play, such as whether to use the sandbox.

These defaults protect a contest between several authors, and do not affect one author's own runs.
"""

import os
from collections.abc import Collection, Hashable, Sequence

from brisca.config.file_kinds import ARCHIVE_SUFFIX
from brisca.config.settings import Settings
from brisca.config.spec import BotSpec
from brisca.errors import UsageError
from brisca.launching.mounts import real
from brisca.launching.program import main_file

_PROGRAMS_OF_A_CONTEST = 3
_SHORTEST_SAFE_SEED = 32


def has_rival_authors(bots: Sequence[BotSpec]) -> bool:
    """Whether the bots seem to be by several authors, so that the referee may be running a stranger's code.

    That is assumed if any bot came as an archive. It is also assumed if at least three different programs
    play, not counting the built-in bots, and the referee itself starts at least one of them.
    """
    entries = [bot for bot in bots if bot.kind != "house"]
    many = len(set(map(_program_of, entries))) >= _PROGRAMS_OF_A_CONTEST
    return any(ARCHIVE_SUFFIX.search(bot.archive) or (many and not bot.remote) for bot in entries)


def _program_of(bot: BotSpec) -> Hashable:
    """Return a key that is equal for bots which run one program with different arguments or variables."""
    if bot.remote:
        return bot.name
    if bot.archive:
        return real(bot.archive)
    main = main_file(bot)
    # A bot.toml may name another entry's file, so each folder always counts as a separate program.
    if bot.folder:
        return real(bot.dir), main
    if main:
        return real(main)
    # In a command such as `java -cp ana Bot`, the folders tell programs apart.
    return bot.dir, *bot.run[:1], *(word for word in bot.run if os.path.isdir(os.path.join(bot.dir, word)))


def with_safe_deals(settings: Settings, *, duel: bool = False) -> Settings:
    """Return a new tournament's settings, adjusted so that a sandboxed bot cannot learn the hidden cards.

    Unless this is a duel (a comparison of two bots), `deals = "auto"` becomes "independent", so that no
    shuffle is played twice. Raises UsageError if the random seed is short enough to be guessed. Outside the
    sandbox the settings are returned unchanged.
    """
    if not settings.sandbox:
        return settings
    if settings.seed is not None and len(settings.seed) < _SHORTEST_SAFE_SEED:
        raise UsageError(
            f"In the sandbox a seed needs at least {_SHORTEST_SAFE_SEED} characters, because an entry could "
            "find a shorter one from its first hand, and would then know every card. Leave the seed out, or "
            'make a random one with: python3 -c "import secrets; print(secrets.token_hex(16))"'
        )
    # A duplicate deal is played twice with the seats swapped, which would give a bot's two processes a reason
    # to signal the cards to each other.
    if settings.deals == "auto" and not duel:
        return settings.model_copy(update={"deals": "independent"})
    return settings


def plays_on_without(broken: Collection[BotSpec], bots: Sequence[BotSpec]) -> bool:
    """Whether the tournament should go on without the `broken` bots, even though --keep-going was not given.

    One participant's broken bot must not stop a contest. The contest does stop if a path is mistyped, or if a
    bot that the organiser supplied as a fixed opponent is broken, because the organiser can fix those.
    """
    names = {bot.name for bot in broken}
    sound = [bot for bot in bots if bot.name not in names]
    if len(sound) < 2 or all(bot.reference for bot in sound) or not has_rival_authors(bots):
        return False
    return not any(bot.reference or bot.kind == "house" or _is_mistyped(bot) for bot in broken)


def _is_mistyped(bot: BotSpec) -> bool:
    """Whether the bot's problem lies in how the organiser named it, and not in files that were handed in."""
    return bool(bot.problem) and not (bot.archive or (bot.folder and os.path.isdir(bot.dir)))
