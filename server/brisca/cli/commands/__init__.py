"""One module for each subcommand: its docstring is the help, and its `command` parses, calls and prints."""
