"""Works out ratings, their intervals and the sequential test from counts of results. It does no I/O."""
