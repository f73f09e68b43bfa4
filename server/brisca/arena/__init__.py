"""The long-running server, and its API."""
