"""Plays pairings on the referee in this process: those of a job, and those that have a remote bot."""
