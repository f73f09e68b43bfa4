"""What finished matches show of a bot: its costly moves, how it could be stronger, and its luck."""
