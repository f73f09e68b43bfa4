"""Playing on this machine in several referee processes."""
