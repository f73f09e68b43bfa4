"""Implements `brisca check`, which tests one bot by playing scripted matches and reporting its mistakes."""
