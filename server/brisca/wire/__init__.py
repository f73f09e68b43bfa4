"""Converts the objects of the rules to the protocol's messages, and back."""
