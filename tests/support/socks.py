"""A SOCKS5 proxy on loopback, which connects only to loopback."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from types import SimpleNamespace


@contextmanager
def socks_proxy(greeting=b"\x05\x00"):
    """Gives its `url`, and the `targets` that it was asked for as (host, port)."""
    targets = []

    class Handler(socketserver.BaseRequestHandler):
        def take(self, count):
            return self.request.recv(count, socket.MSG_WAITALL)

        def handle(self):
            with suppress(OSError, IndexError):
                self.take(self.take(2)[1])
                self.request.sendall(greeting)
                is_name = self.take(4)[3] == 3
                host = self.take(self.take(1)[0]).decode() if is_name else socket.inet_ntoa(self.take(4))
                port = int.from_bytes(self.take(2))
                targets.append((host, port))
                with socket.create_connection(("127.0.0.1", port)) as target:
                    self.request.sendall(b"\x05\x00\x00\x01" + bytes(6))
                    relay(self.request, target)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield SimpleNamespace(url=f"socks5://127.0.0.1:{server.server_address[1]}", targets=targets)
        finally:
            server.shutdown()


def relay(one, other):
    peers = {one: other, other: one}
    while True:
        for source in select.select(list(peers), [], [])[0]:
            data = source.recv(65536)
            if not data:
                return
            peers[source].sendall(data)
