"""What finished matches show of a bot: its costly moves, its habits, and its luck."""
