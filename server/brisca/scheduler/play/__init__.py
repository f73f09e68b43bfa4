"""Plays pairings on the referee in this process, whether they are a job or have a remote bot."""
