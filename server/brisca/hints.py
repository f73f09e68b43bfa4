"""Formats the hint on how to fix a bot's failure, which may follow an error message.

The referee and the Python client library for bots use the same wording.
"""

TIME_IS_SHORT = "the turn's time is nearly up, and "
"""The first words of the warning that is printed when a bot is about to run out of time on a turn.

The warning comes from the helper program that connects a bot which uses standard input and output to the
referee. If the turn then times out, the referee finds these words in the bot's output and quotes the rest of
the line as a hint.
"""


def with_cure(failure: str, cure: str) -> str:
    """Return a failure's text followed by a line with the hint on how to fix it, if there is a hint."""
    return f"{failure}\nCure: {cure}" if cure else failure
