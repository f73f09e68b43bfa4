"""The web pages: tournament results, the pages of an arena, and a card table at which a person can play."""
