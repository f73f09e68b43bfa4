"""Decides which matches are played when and where.

A tournament's `Booking` puts its pairings in a `Backlog`. The `JobQueue` has `choice.py` cut a `Job` from
some backlog whenever a worker is free. The workers are in `workers/`, and all of them play a job with the
code in `play/`.
"""
