"""Matches under a clock, and the connections of the bots that play them."""
