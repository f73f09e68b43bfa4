"""The workers, which play matches in this process, in a child process, or on a node of a Ray cluster."""
