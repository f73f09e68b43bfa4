"""Errors whose text is meant for the user. Each names the cause and, where there is one, the cure."""


class BriscaError(Exception):
    """The work cannot go on. Commands print the text and exit with `exit_status`."""

    exit_status = 1


class UsageError(BriscaError):
    """The user's input is wrong, and nothing has been changed."""

    exit_status = 2
