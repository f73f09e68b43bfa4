"""Starts and resumes tournaments and grades classes, for `brisca.run_tournament` and for the commands."""
