"""Reads and writes what a tournament or an arena keeps on disk: its database, its log and exports."""
