"""The subcommands of `brisca`, with one module for each.

A module's docstring is the subcommand's --help text. Its `command` parses the arguments, calls the code that
does the work, and prints the result.
"""
