"""Builds and runs the bots that the referee starts itself, and manages their processes, logs and sandbox."""
