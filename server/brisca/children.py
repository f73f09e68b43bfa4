"""How the referee starts one of its own modules in a child process."""

import sys


def module_command(module: str) -> tuple[str, ...]:
    """The command that runs a module with this Python.

    The flag -P keeps the current folder off the import path, where a bot's file could replace a module.
    """
    return sys.executable, "-P", "-m", module
