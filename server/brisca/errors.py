"""The errors whose text is shown to the user. The text names the cause and, if possible, how to fix it."""


class BriscaError(Exception):
    """An error that stops the work. A command prints the error's text and exits with `exit_status`."""

    exit_status = 1


class UsageError(BriscaError):
    """The user's input is wrong, and nothing has been changed."""

    exit_status = 2
