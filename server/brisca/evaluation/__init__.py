"""Estimates how good positions and moves are, for the house bots and for `brisca review`.

Every module here needs NumPy, except `hidden`.
"""
