"""Runs a child worker."""

from brisca.scheduler.workers.child_process import main

main()
