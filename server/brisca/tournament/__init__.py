"""Plans and runs one tournament: its deals and phases, the benching of failing bots, and corrections."""
