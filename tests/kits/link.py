"""A TCP link that drops every connection once it has carried enough."""

import contextlib
import select
import socket
import socketserver
import threading


class _Carry(socketserver.BaseRequestHandler):
    def handle(self):
        link, carried = self.server, 0
        with contextlib.suppress(OSError), socket.create_connection(link.target) as referee:
            other = {referee: self.request, self.request: referee}
            for end in other:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while carried < link.bytes_per_connection or link.cuts == link.most_cuts:
                for end in select.select(list(other), [], [])[0]:
                    if not (data := end.recv(4096)):
                        return
                    other[end].sendall(data)
                    carried += len(data)
            link.cuts += 1


class FlakyLink(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, target, bytes_per_connection, most_cuts):
        super().__init__(("127.0.0.1", 0), _Carry)
        self.target, self.bytes_per_connection, self.most_cuts = target, bytes_per_connection, most_cuts
        self.cuts = 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
