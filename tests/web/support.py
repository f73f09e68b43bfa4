"""Serving pages, and reading them without a browser."""

import copy
import html
import http.client
import json
import re
import signal
import subprocess
import threading
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from brisca.web.listener import listen
from brisca.web.server import PageServer
from brisca.web.site import Site
from tests.e2e.support import BRISCA

HOSTILE_NAME = "<img src=x onerror=window.hacked=1>\"'{{7*7}}"
HOSTILE_TEXT = "</script></template><script>window.hacked=1</script><!--<b>"


KEY = "the-organisers-key"


class Answer(NamedTuple):
    status: int
    text: str
    headers: http.client.HTTPMessage
    data: bytes

    @property
    def words(self):
        return " ".join(html.unescape(re.sub(r"<[^>]*>", "", self.text)).split())

    @property
    def leads_to(self):
        """The path that a redirect leads to, from the site's root."""
        assert self.status == 303, self.words
        return self.headers["Location"].lstrip("./")


@contextmanager
def opened(url, body=None, **headers):
    parts = urlsplit(url)
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    with closing(http.client.HTTPConnection(parts.netloc, timeout=90)) as connection:
        connection.request("GET" if body is None else "POST", f"{parts.path}?{parts.query}", body, headers)
        yield connection.getresponse()


def fetch(url, body=None, **headers):
    with opened(url, body, **headers) as response:
        data = response.read()
        return Answer(response.status, data.decode(errors="replace"), response.headers, data)


def page(url, **headers):
    answer = fetch(url, **headers)
    assert answer.status == 200, answer.text
    return answer.text


class Visitor:
    """Someone who keeps a cookie and fills in forms."""

    def __init__(self, url):
        self.url = url
        self.cookie = ""

    def get(self, path, body=None, **headers):
        answer = fetch(self.url + path, body, Cookie=self.cookie, **headers)
        self.cookie = answer.headers.get("Set-Cookie", self.cookie).partition(";")[0]
        return answer

    def read(self, path):
        """The words of a page, without its tags."""
        answer = self.get(path)
        assert answer.status == 200, answer.text
        return answer.words

    def copy(self):
        """Another connection of the same browser, which keeps the cookie that the browser has now."""
        return copy.copy(self)

    def form_token(self):
        return re.search(r'name="form" value="(\w+)"', self.get("sign-in").text)[1]

    def post(self, path, **fields):
        body = urlencode({"form": self.form_token(), **fields})
        return self.get(path, body, Content_Type="application/x-www-form-urlencoded")

    def upload(self, name, data, path="team/upload", form=None):
        form = form or self.form_token()
        parts = [(b'"form"', form.encode()), (f'"file"; filename="{name}"'.encode(), data)]
        body = b"".join(
            b"--EDGE\r\nContent-Disposition: form-data; name=%b\r\n\r\n%b\r\n" % part for part in parts
        )
        return self.get(path, body + b"--EDGE--\r\n", Content_Type="multipart/form-data; boundary=EDGE")


def signed_in(url, token):
    visitor = Visitor(url)
    assert visitor.post("sign-in", token=token).status == 303
    return visitor


def organisers_cookie(url):
    visitor = Visitor(url)
    assert visitor.get(f"organiser?key={KEY}").status == 303
    return {"Cookie": visitor.cookie}


def events(response):
    return (json.loads(line[5:]) for line in response if line.startswith(b"data:"))


def listed_matches(text):
    return re.findall(r'href="[./]+matches/([^"]+)"', text)


def shown_token(answer):
    return re.search(r'data-part="token"[^>]*>(\w+)<', answer.text)[1]


@contextmanager
def served(folder, *, beyond_loopback=False, show_private=False):
    """In this process. The socket is on loopback even where the site is told that it is not."""
    listener = replace(listen("127.0.0.1:0"), loopback=not beyond_loopback)
    server = PageServer(Site(folder, listener, show_private=show_private, key=KEY))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield listener.url
    finally:
        server.should_exit = True
        thread.join()


@contextmanager
def serving_command(*arguments, **options):
    """`brisca view` or `brisca play`, and the URL that it prints. Ctrl-C ends it."""
    with subprocess.Popen(
        [BRISCA, *map(str, arguments)], stdout=subprocess.PIPE, text=True, **options
    ) as process:
        try:
            url = process.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            yield url, process
        finally:
            process.send_signal(signal.SIGINT)
