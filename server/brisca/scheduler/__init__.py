"""Decides which matches are played when and where.

A tournament's `Booking` puts the pairings that it wants played in a `Backlog`. Whenever a worker is free, the
`JobQueue` gives it a `Job`, which is a set of matches that `choice.py` takes from one backlog. The workers
are in `workers/`, and all of them play a job with the code in `play/`.
"""
