"""Analyses a bot's finished matches to find its worst moves, ways to improve it, and its luck."""
