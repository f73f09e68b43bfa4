"""The first program in a confined build's sandbox: `build_entry.py CHANNEL HOST PORTS COMMAND...`.

Over the socket CHANNEL it hands the referee some descriptors. The first is the working folder, an empty file
system of limited size. The others listen on the sandbox's own loopback, one on each of the comma-separated
PORTS, and the referee serves them as the build's proxy. Once the referee has put the source in the folder,
this program becomes COMMAND. It runs before anything of the author's, on the standard library alone.
"""

import os
import signal
import socket
import sys

if sys.platform == "linux" and __name__ == "__main__":
    _, descriptor, host, ports, *words = sys.argv
    # None of these descriptors is inherited by COMMAND.
    listeners = [socket.create_server((host, int(port))) for port in ports.split(",")]
    with socket.socket(fileno=int(descriptor)) as channel:
        socket.send_fds(channel, [b"."], [os.open(".", os.O_RDONLY), *(each.fileno() for each in listeners)])
        if not channel.recv(1):
            sys.exit(1)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    # A signal to the whole process group would otherwise reach bubblewrap outside the sandbox, and the build
    # could pass off its own death as the machine's doing.
    os.setsid()
    os.execv(words[0], words)
