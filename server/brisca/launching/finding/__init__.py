"""Finds the bot among submitted files, and splits a zip of submissions from Moodle or Canvas by student.

This package only works on lists of files. `launching/archive.py` writes them to a folder.
"""
