"""Running one tournament: its deals, the decision to start each match, the bench, and corrections."""
