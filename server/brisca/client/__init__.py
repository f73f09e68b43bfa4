"""The bot's end of the stream: finding the referee, and staying connected to it."""
