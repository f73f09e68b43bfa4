"""Computes standings, ratings, marks and the verdicts of duels from the stored results of matches."""
