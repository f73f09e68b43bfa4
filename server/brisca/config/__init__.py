"""Reads and checks what users write: bots, settings and their files. Every default and limit is here."""
