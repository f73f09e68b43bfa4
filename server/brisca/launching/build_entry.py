"""The first program that runs in a build's sandbox: `build_entry.py CHANNEL HOST PORTS COMMAND...`.

It sends the referee some file descriptors over the socket CHANNEL. The first is the working folder, which is
an empty file system of limited size. The others are sockets that listen on the sandbox's own loopback, one on
each of the comma-separated PORTS, and the referee serves them as the build's proxy.

Once the referee has put the source in the folder, this program replaces itself with COMMAND. It runs before
any of the author's code, and uses only the standard library.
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
    # The build gets a session of its own. Otherwise a signal to its process group would reach bubblewrap
    # outside the sandbox, and the build could make its own death look like the machine's fault.
    os.setsid()
    os.execv(words[0], words)
