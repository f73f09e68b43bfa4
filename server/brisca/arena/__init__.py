"""The arena: a long-running server where teams register, submit bots and play, and its gRPC API."""
