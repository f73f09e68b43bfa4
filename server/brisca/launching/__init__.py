"""Launched bots: building them, their processes and logs, the pool that keeps them warm, and the sandbox."""
