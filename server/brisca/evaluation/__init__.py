"""Judging positions and moves in NumPy, for the house bots and the review. Only `hidden` works without it."""
