"""Keeps the `brisca_bot` library working when a bot has a file with a standard module's name, such as
random.py.

Python looks for a module in the script's folder first, so it would import the bot's file by mistake. To be
safe from that itself, this module imports only what Python has loaded before any script runs.
"""

import os
import sys


class LibrariesFirst:
    """A context manager that makes imports look in the script's folder last, so that its files cannot shadow
    libraries.
    """

    def __enter__(self) -> None:
        script = getattr(sys.modules.get("__main__"), "__file__", None)
        self._folder = os.path.dirname(os.path.realpath(script)) if script else os.getcwd()
        self._path = sys.path[:]
        sys.path.sort(key=lambda entry: os.path.realpath(entry) == self._folder)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        sys.path[:] = [*self._path, *(entry for entry in sys.path if entry not in self._path)]
        if kind and issubclass(kind, Exception):
            # The bot may have imported such a file before it imported the kit.
            for name in sorted(sys.stdlib_module_names & sys.modules.keys()):
                file = getattr(sys.modules[name], "__file__", None)
                if file and os.path.dirname(os.path.realpath(file)) == self._folder:
                    sys.exit(f"brisca-bot: {hiding(name)}")


def hiding(name: str) -> str:
    return f"{name}.py was imported in place of Python's own module of that name. Rename {name}.py."
