"""Runs the `brisca` command when the user types `python -m brisca`."""

from brisca.cli import main

if __name__ == "__main__":
    main()
