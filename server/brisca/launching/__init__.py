"""Builds and runs the bots that the referee starts itself: their processes, logs, pool and sandbox."""
