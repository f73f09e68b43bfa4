"""Recognises the files in a bot's folder that are not the author's work, such as caches and libraries.

The code that hashes a bot's files, uploads them, sends them to a cluster or searches a student's submission
uses these names to skip such files.
"""

WORK_FOLDER = ".brisca"
"""The name of the subfolder of a bot's folder that holds its virtual environment and build caches."""
MACOS_LEFTOVER = "__MACOSX"
LEFTOVERS = frozenset(
    (MACOS_LEFTOVER, ".DS_Store", "Thumbs.db", "desktop.ini", ".git", ".hg", "__pycache__", WORK_FOLDER)
)
"""The files and folders that an operating system, a version control system or Python leaves behind."""
FETCHED_FOLDERS = frozenset(("node_modules",))
"""The names of folders into which a package manager downloads libraries."""

TOURNAMENT_MARKER = "brisca.db"
"""The name of the database file by which a tournament's output folder is recognised.

Such a folder holds secrets (the cards to be dealt and the bots' access tokens), so it is never part of a bot.
"""
ENVIRONMENT_MARKER = "pyvenv.cfg"
"""A folder with this file is a Python virtual environment, which works only on the machine that made it."""
LOCAL_MARKERS = frozenset((TOURNAMENT_MARKER, ENVIRONMENT_MARKER))
BUILD_MARKERS = frozenset(("CACHEDIR.TAG", "CMakeCache.txt"))
"""A folder with one of these files is a compiler's output, which a build makes again."""
