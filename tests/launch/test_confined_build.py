"""A stranger's build, against servers of these tests' own."""

import contextlib
import http.server
import json
import os
import socket
import threading
from functools import partial

import pytest

from brisca.config.bot_argument import parse_bot
from brisca.event_loop import run_loop
from brisca.launching import registries
from brisca.launching.build_limits import BuildLimits
from brisca.launching.failure import StartFailure
from brisca.launching.launcher import Launcher
from tests.arena.hosting import built_by, need_sandbox
from tests.launch.support import sandbox_in, write, write_wheel

MIB = 2**20
REACHING = """
import json, os, socket
def ask(place, *requests, family=socket.AF_INET):
    try:
        with socket.socket(family) as link:
            link.connect(place)
            for request in requests:
                link.sendall(request.encode() + b"\\r\\n\\r\\n")
                answer = link.recv(99)
            return answer.split()[1].decode()
    except (OSError, IndexError):
        return "unreachable"
proxy = ("127.0.0.1", int(os.environ["http_proxy"].rpartition(":")[2]))
registry, other = (f"127.0.0.1:{port}" for port in PORTS)
json.dump({
    "fetch": ask(proxy, f"GET http://{registry}/a HTTP/1.1"),
    "tunnel": ask(proxy, f"CONNECT {registry} HTTP/1.1", "GET /b HTTP/1.0"),
    "smuggled": ask(proxy, f"GET http://{registry}/c HTTP/1.1\\r\\nHost: {other}\\r\\n\\r\\nGET /d HTTP/1.1"),
    "post": ask(proxy, f"POST http://{registry}/e HTTP/1.1"),
    "other": ask(proxy, f"GET http://{other}/ HTTP/1.1"),
    "other tunnel": ask(proxy, f"CONNECT {other} HTTP/1.1"),
    "other as a log-in": ask(proxy, f"GET http://{registry}@{other}/ HTTP/1.1"),
    "direct": ask(("127.0.0.1", PORTS[1]), "GET / HTTP/1.0"),
    "abstract": ask(ABSTRACT, "GET / HTTP/1.0", family=socket.AF_UNIX),
    "interfaces": [name for _, name in socket.if_nameindex() if name.startswith(("lo", "e"))],
}, open("reached.json", "w"))
"""


@pytest.fixture(autouse=True)
def _with_no_proxy_of_the_machines(monkeypatch):
    need_sandbox()
    for key in [key for key in os.environ if key.upper().endswith("_PROXY")]:
        monkeypatch.delenv(key)


@contextlib.contextmanager
def server(folder):
    """Yields its port, and the requests that it has had."""
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append((self.requestline, dict(self.headers)))

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as running:
        threading.Thread(target=running.serve_forever, args=(0.02,)).start()
        try:
            yield running.server_port, asked
        finally:
            running.shutdown()


def build(tmp_path, files, *, seconds=120, memory=512 * MIB, disk=64 * MIB, allowed=()):
    for name, text in files.items():
        write(tmp_path / "bot" / name, text)
    spec = parse_bot(str(tmp_path / "bot"))

    async def main():
        limits = BuildLimits(seconds, memory, disk, 1, allowed)
        sandbox = sandbox_in(tmp_path, spec, hidden=[tmp_path], limits=limits)
        async with Launcher(tmp_path / "logs", sandbox=sandbox) as launcher:
            await launcher.build(spec)

    run_loop(main())
    [built] = (tmp_path / "built").iterdir()
    return built


def test_it_reaches_the_allowed_registry_and_nothing_else(tmp_path):
    for name in "abc":
        write(tmp_path / "served" / name)
    abstract = f"\0brisca-test-{os.getpid()}"
    with (
        server(tmp_path / "served") as (registry, asked),
        server(tmp_path / "served") as (other, others_asked),
        socket.create_server(abstract, family=socket.AF_UNIX),
    ):
        script = f"PORTS, ABSTRACT = {(registry, other), abstract!r}\n{REACHING}"
        folder = build(tmp_path, built_by(script), allowed=[f"127.0.0.1:{registry}"])
    assert json.loads((folder / "reached.json").read_text()) == {
        **dict.fromkeys(("fetch", "tunnel", "smuggled"), "200"),
        **dict.fromkeys(("post", "other as a log-in"), "405"),
        **dict.fromkeys(("other", "other tunnel"), "403"),
        **dict.fromkeys(("direct", "abstract"), "unreachable"),
        "interfaces": ["lo"],
    }
    assert [line.split()[1] for line, _ in asked] == ["/a", "/b", "/c"]
    assert (asked[2][1]["Host"], others_asked) == (f"127.0.0.1:{registry}", [])


@pytest.mark.slow
def test_pip_installs_from_the_machines_mirror_without_learning_its_password(tmp_path, monkeypatch):
    write_wheel(write(tmp_path / "index" / "tiny" / "x").parent, 1)
    with server(tmp_path / "index") as (port, asked):
        monkeypatch.setenv("PIP_INDEX_URL", f"http://organiser:hunter2@127.0.0.1:{port}/")
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        allowed = registries.machine_registries()
        assert f"127.0.0.1:{port}" in allowed
        script = "import os, tiny; open('env', 'w').write(str(os.environ))"
        folder = build(tmp_path, built_by(script, requirements__txt="tiny"), allowed=[f"127.0.0.1:{port}"])
    assert "hunter2" not in (folder / "env").read_text() + str(asked)
    assert not (folder / ".brisca" / "cache").exists()


def test_a_download_that_is_abandoned_harms_no_later_one(tmp_path):
    write(tmp_path / "served" / "big", "0" * 20 * MIB)
    script = """
import time, urllib.request
for size in (10, 10, 10, None):
    with urllib.request.urlopen(URL) as download:
        open("size", "w").write(str(len(download.read(size))))
        time.sleep(0.1)
"""
    with server(tmp_path / "served") as (port, _):
        files = built_by(f"URL = 'http://127.0.0.1:{port}/big'\n{script}")
        assert (build(tmp_path, files, allowed=[f"127.0.0.1:{port}"]) / "size").read_text() == str(20 * MIB)


def test_a_failure_names_the_hosts_that_were_refused(tmp_path):
    with server(tmp_path) as (port, asked), pytest.raises(StartFailure) as caught:
        script = f"import urllib.request; urllib.request.urlopen('http://127.0.0.1:{port}/')"
        build(tmp_path, built_by(script), allowed=["registry.invalid"])
    assert f"blocked its access to 127.0.0.1:{port}. A build here may reach registry.invalid." in str(
        caught.value
    )
    assert asked == []


def test_the_machines_own_proxy_is_used_but_never_shown(tmp_path, monkeypatch):
    script = """
import os, urllib.error, urllib.request
try:
    urllib.request.urlopen("http://registry.invalid/a")
except urllib.error.HTTPError as error:
    open("seen", "w").write(f"{error.code} {os.environ}")
"""
    with server(tmp_path) as (port, asked):
        monkeypatch.setenv("http_proxy", f"http://organiser:hunter2@127.0.0.1:{port}")
        seen = (build(tmp_path, built_by(script), allowed=["registry.invalid"]) / "seen").read_text()
    [(line, headers)] = asked
    assert (line, headers["Proxy-Authorization"][:6]) == ("GET http://registry.invalid/a HTTP/1.1", "Basic ")
    assert seen.startswith("404") and "hunter2" not in seen


@pytest.mark.parametrize(
    ("script", "limits", "words"),
    [
        ("import time; time.sleep(3)", {"seconds": 1}, "did not finish in 1 s"),
        ("open('big', 'wb').write(bytes(48 << 20))", {"disk": 16 * MIB}, "16 MiB of disk"),
        ("open('/tmp/big', 'wb').write(bytes(48 << 20))", {"disk": 16 * MIB}, "16 MiB of disk"),
        ("open('holes', 'wb').truncate(48 << 20)", {"disk": 16 * MIB}, "16 MiB of disk"),
        (
            "print('Downloading torch-2.9.0.whl'); open('big', 'wb').write(bytes(48 << 20))",
            {"disk": 16 * MIB},
            "NumPy or with ONNX Runtime.*CPU build",
        ),
        ("import os; os.makedirs('d/' * 70)", {}, "more than 64 deep"),
        (
            "import time; kept = b'x' * (192 << 20); time.sleep(60)",
            {"memory": 64 * MIB},
            "its 64 MiB of memory",
        ),
    ],
)
def test_each_limit_ends_it_with_its_name(tmp_path, script, limits, words):
    with pytest.raises(StartFailure, match=words):
        build(tmp_path, built_by(script), **limits)
    assert sum(file.stat().st_size for file in tmp_path.rglob("*")) < MIB


def test_the_source_is_held_to_the_disk_too(tmp_path):
    with pytest.raises(StartFailure, match="more than 1 MiB of disk"):
        build(tmp_path, built_by("", weights="0" * 2 * MIB), disk=MIB)


def test_only_plain_files_folders_and_links_come_out_and_no_link_is_followed(tmp_path):
    secret = write(tmp_path / "secret", "the token")
    secret.chmod(0o400)
    script = f"""
import os
os.mkfifo("pipe")
os.symlink({str(secret)!r}, "link")
os.symlink({str(tmp_path)!r}, "folder-link")
os.mkdir("locked")
seen = [len(os.sched_getaffinity(0)), os.path.exists("link"), os.environ["MINE"]]
open("locked/made", "w").write(str(seen))
os.chmod("locked/made", 0o4700)
os.chmod("locked", 0)
"""
    files = built_by(script)
    folder = build(tmp_path, {**files, "bot.toml": files["bot.toml"] + 'env = { MINE = "a b" }'})
    assert (folder / "locked" / "made").read_text() == "[1, False, 'a b']"
    assert (folder / "locked" / "made").stat().st_mode & 0o7777 == 0o755
    assert not os.path.lexists(folder / "pipe")
    assert (folder / "link").is_symlink() and (folder / "folder-link").is_symlink()
    assert secret.stat().st_mode & 0o777 == 0o400


def test_a_mirror_takes_the_place_of_a_public_registry(monkeypatch, tmp_path):
    settings = {
        tmp_path
        / "pip.conf": b"[global]\nindex-url = https://a:b@Mirror.example:8443/simple\nproxy = http://gate:1\n",
        tmp_path
        / "settings.xml": b'<settings xmlns="http://maven.apache.org/x"><url>http://0.0.0.0/</url></settings>',
    }
    monkeypatch.setattr(registries.toolchains, "registry_settings", lambda home: settings)
    monkeypatch.setattr(os, "environ", {"PATH": str(tmp_path)})
    write(tmp_path / "mvn").chmod(0o755)
    assert registries.machine_registries() == (
        "mirror.example:8443",
        "repo.maven.apache.org",
        "repo1.maven.org",
    )
    assert registries.proxied_settings(tmp_path)[tmp_path / "pip.conf"].split() == [
        b"[global]",
        b"index-url",
        b"=",
        b"https://Mirror.example:8443/simple",
    ]


PYPI = {"pypi.org", "files.pythonhosted.org"}
GO = {"proxy.golang.org", "storage.googleapis.com"}
CENTRAL = {"repo.maven.apache.org", "repo1.maven.org"}


@pytest.mark.parametrize(
    ("tool", "name", "text", "hosts"),
    [
        ("", "pip.conf", "[global]\nextra-index-url =\n  https://a.example/\n  https://b.example/\n", "ab"),
        ("", "PIP_EXTRA_INDEX_URL", "https://a.example/simple https://b.example/simple", "ab"),
        ("", "PIP_FIND_LINKS", "https://a.example/wheels", "a"),
        ("npm", ".npmrc", "@class:registry=https://a.example/\n", {"a.example", "registry.npmjs.org"}),
        ("npm", "npm_config_@class:registry", "https://a.example/", {"a.example", "registry.npmjs.org"}),
        ("npm", ".npmrc", "registry=https://a.example/\n; registry=https://b.example/\n", "a"),
        ("go", "env", "", {*GO, "sum.golang.org"}),
        ("go", "GOPROXY", "https://a.example,direct", {"a.example", "sum.golang.org"}),
        ("go", "GOPROXY", "https://a.example|https://proxy.golang.org", {*GO, "a.example", "sum.golang.org"}),
        ("go", "env", "GOSUMDB=sum.golang.google.cn\n", {*GO, "sum.golang.google.cn"}),
        ("go", "GOSUMDB", "sum.golang.org+key https://a.example", {*GO, "a.example"}),
        ("mvn", "settings.xml", "<repository><url>https://a.example</url>", {*CENTRAL, "a.example"}),
        ("mvn", "settings.xml", "<mirror><url>https://a.example</url><mirrorOf>*</mirrorOf></mirror>", "a"),
    ],
)
def test_the_registries_that_settings_name_are_all_allowed(monkeypatch, tmp_path, tool, name, text, hosts):
    is_file = name in ("pip.conf", ".npmrc", "env", "settings.xml")
    files, variables = ({tmp_path / name: text.encode()}, {}) if is_file else ({}, {name: text})
    monkeypatch.setattr(registries.toolchains, "registry_settings", lambda home: files)
    monkeypatch.setattr(os, "environ", {"PATH": str(tmp_path), **variables})
    write(tmp_path / (tool or "nothing")).chmod(0o755)
    named = {f"{letter}.example" for letter in hosts} if isinstance(hosts, str) else hosts
    assert set(registries.machine_registries()) == PYPI | named
    assert variables.items() <= registries.toolchains.variables(building=True).items()
