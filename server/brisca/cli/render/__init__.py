"""Formats results and progress as text for a terminal, a pipe or a spreadsheet."""
