"""What a tournament leaves on disk."""
