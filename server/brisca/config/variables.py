"""Applies the flag `--env NAME:KEY=VALUE`, which sets an environment variable for one bot."""

import re
from collections.abc import Sequence
from dataclasses import replace

from brisca.config.bot_toml import as_environment
from brisca.config.naming import name_key
from brisca.config.spec import BotSpec
from brisca.config.values import shown
from brisca.errors import UsageError
from brisca.text import listed

_MOST_CHARACTERS = 8192


def with_variables(bots: Sequence[BotSpec], texts: Sequence[str]) -> list[BotSpec]:
    """Return the bots with each NAME:KEY=VALUE of `texts` added to the `play_env` of the bot that it names.

    >>> with_variables([BotSpec("a:b")], ["a:b:URL=c:d=e"])[0].play_env
    {'URL': 'c:d=e'}
    """
    by_name = {name_key(bot.name): bot for bot in bots}
    for text in texts:
        if len(text) > _MOST_CHARACTERS:
            raise UsageError(f"--env may have at most {_MOST_CHARACTERS} characters.")
        # Both the name and the value may contain ":" and "=", so every way to split the text is tried.
        splits = list(re.finditer(r":([^:=]+)=", text))
        if not splits:
            raise UsageError(f"--env takes NAME:KEY=VALUE, such as mine:DEPTH=4, not {shown(text)}.")
        split = next((each for each in splits if name_key(text[: each.start()]) in by_name), None)
        if split is None:
            names = listed([bot.name for bot in bots], 12)
            raise UsageError(f"--env names {shown(text[: splits[0].start()])}, but the bots are {names}.")
        bot = by_name[name_key(text[: split.start()])]
        if bot.remote:
            raise UsageError(f"--env is for launched bots, and {bot.name} is remote.")
        try:
            variable = as_environment({split[1]: text[split.end() :]})
        except ValueError as error:
            raise UsageError(f"--env {shown(text)}: {error}") from None
        by_name[name_key(bot.name)] = replace(bot, play_env=bot.play_env | variable)
    return list(by_name.values())
