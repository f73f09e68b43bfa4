"""Starting and resuming tournaments, for `brisca.run_tournament` and for the commands alike."""
