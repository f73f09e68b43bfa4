"""The wording of the hint that may follow a failure, which the referee and the Python kit share."""

TIME_IS_SHORT = "the turn's time is nearly up, and "
"""The start of the warning that the stdio bridge prints when a bot's program has not answered a turn.

If the turn then times out, the referee quotes the rest of that warning as a hint.
"""


def with_cure(failure: str, cure: str) -> str:
    """Return a failure's text followed by a line with the hint on how to fix it, if there is a hint."""
    return f"{failure}\nCure: {cure}" if cure else failure
