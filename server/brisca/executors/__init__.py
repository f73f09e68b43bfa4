"""Where a tournament's deals are played: in this process, or on a Ray cluster."""
