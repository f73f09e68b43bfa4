"""Plays matches on the referee in this process: those given to a worker, and those that have a remote bot."""
