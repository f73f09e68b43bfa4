"""Finds the bot among the files that someone handed in, and the students in a learning platform's download.

This package only works on lists of files. `launching/archive.py` writes them to a folder.
"""
