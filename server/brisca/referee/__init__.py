"""Runs matches under a clock, and manages the connections of the bots that play them."""
