"""The entry point of a child process that plays matches for the main referee process."""

from brisca.scheduler.workers.child_process import main

main()
