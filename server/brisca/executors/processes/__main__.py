from brisca.executors.processes.worker import main

main()
