"""The places where a job can be played: this process, a child process, and a node of a Ray cluster."""
