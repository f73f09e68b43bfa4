"""The first program in a confined build's sandbox: `build_entry.py CHANNEL HOST PORT COMMAND...`.

Over the socket CHANNEL it hands the referee two descriptors. One listens on the sandbox's own loopback, for
the proxy. The other is the working folder, an empty file system of limited size. Once the referee has put the
source there, it becomes COMMAND. It runs before anything of the author's, on the standard library alone.
"""

import os
import signal
import socket
import sys

if sys.platform == "linux" and __name__ == "__main__":
    _, descriptor, host, port, *words = sys.argv
    with (
        socket.socket(fileno=int(descriptor)) as channel,
        socket.create_server((host, int(port))) as listener,
    ):
        socket.send_fds(channel, [b"."], [listener.fileno(), os.open(".", os.O_RDONLY)])
        if not channel.recv(1):
            sys.exit(1)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(words[0], words)
