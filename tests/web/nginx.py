"""A real nginx with TLS, which serves an arena's pages under a sub-path."""

import contextlib
import os
import shutil
import socket
import subprocess

import trustme

from tests.e2e.support import wait_for
from tests.launch.support import write
from tests.web.browsing import need

HOST = "arena.localhost"
"""Chromium takes every name under .localhost for loopback, and the arena does not."""
_SETTINGS = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate site.pem; ssl_certificate_key site.pem;
        location /cup/ {{ include /etc/nginx/proxy_params; proxy_pass {pages}; }}
    }}
}}
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def _listens(port):
    with socket.socket() as link:
        return link.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def behind_nginx(folder, pages):
    """Yield the public address of `pages`. The proxy has Debian's stock settings and nothing more."""
    program, port = need(shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin"), "nginx"), free_port()
    settings = write(folder / "nginx.conf", _SETTINGS.format(port=port, pages=pages))
    trustme.CA().issue_cert(HOST).private_key_and_cert_chain_pem.write_to_path(folder / "site.pem")
    with subprocess.Popen([program, "-p", folder, "-e", "stderr", "-c", settings]) as nginx:
        try:
            wait_for(lambda: _listens(port))
            yield f"https://{HOST}:{port}/cup/"
        finally:
            nginx.terminate()
