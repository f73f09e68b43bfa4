"""The bot's end of the gRPC stream, which finds the referee and stays connected to it."""
