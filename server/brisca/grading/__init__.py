"""Grades a class's bots: reads the submissions from Moodle or Canvas, and writes the grades and feedback."""
