"""Defines a match's settings, records its moves as a replay, and checks replays. Nothing here does I/O."""
