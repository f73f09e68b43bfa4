"""Plans and runs one tournament.

This package decides which matches to play next, takes failing bots out of play, and applies the organiser's
later changes, such as replacing a bot.
"""
