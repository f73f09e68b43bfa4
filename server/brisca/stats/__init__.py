"""Ratings, intervals and the sequential test, from counts of results. No I/O."""
