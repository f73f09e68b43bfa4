"""A person at the table, as a remote entrant of a real tournament."""
