"""Plays a tournament's matches on the nodes of a Ray cluster."""
