"""A build that fails through the machine or a registry is tried again, and is never its bot's fault."""

import asyncio
import contextlib
import http.server
import os
import shutil
import socket
import ssl
import threading

import psutil
import pytest
import trustme

from brisca.config.bot_argument import parse_bot
from brisca.launching import build
from brisca.launching.archive import unpacked
from brisca.launching.failure import MachineTrouble, StartFailure
from brisca.launching.launcher import Launcher
from tests.arena.hosting import built_by, python_bot
from tests.launch.archives import zipped
from tests.launch.support import needs_bubblewrap, play, sandbox_in, until, write, write_wheel

pytestmark = needs_bubblewrap

FETCH = "import urllib.request; open('got', 'wb').write(urllib.request.urlopen({!r}).read())"
either_way = pytest.mark.parametrize("sandboxed", [True, False], ids=["sandbox", "plain"])


@pytest.fixture(autouse=True)
def _quickly_and_with_no_settings_of_the_machines(monkeypatch):
    monkeypatch.setattr(build, "PAUSES", (0, 0))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    for key in [key for key in os.environ if key.upper().endswith(("_PROXY", "_INDEX_URL"))]:
        monkeypatch.delenv(key)


@contextlib.contextmanager
def registry(*statuses, authority=None):
    """Yields its URL and the paths asked for. It answers with each status in turn, and repeats the last."""
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(statuses[min(len(asked), len(statuses)) - 1])
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if authority:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            authority.issue_cert("127.0.0.1").configure_cert(context)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield f"{'https' if authority else 'http'}://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()


def bot_of(tmp_path, files):
    for name, text in files.items():
        write(tmp_path / "ana" / name, text)
    return parse_bot(str(tmp_path / "ana"))


def build_it(tmp_path, spec, sandboxed=True, beside=lambda: asyncio.sleep(0)):
    async def main():
        sandbox = sandbox_in(tmp_path, spec) if sandboxed else None
        async with Launcher(tmp_path / "logs", sandbox=sandbox) as launcher:
            await asyncio.gather(launcher.build(spec), beside())

    asyncio.run(main())


def attempts(tmp_path):
    return (tmp_path / "logs/ana.build.log").read_text().count("[brisca] starting")


def test_a_registry_that_recovers_costs_only_another_attempt(tmp_path, monkeypatch):
    with registry(503, 429, 200) as (url, asked):
        monkeypatch.setenv("PIP_INDEX_URL", url)
        build_it(tmp_path, bot_of(tmp_path, built_by(FETCH.format(url + "/a"))))
    assert len(asked) == 3 and list(tmp_path.glob("built/*/got"))


@pytest.mark.parametrize(("status", "error", "tries"), [(429, MachineTrouble, 3), (404, StartFailure, 1)])
def test_only_a_busy_registry_is_trouble(tmp_path, monkeypatch, status, error, tries):
    with registry(status) as (url, asked), pytest.raises(error, match=str(status)):
        monkeypatch.setenv("PIP_INDEX_URL", url)
        build_it(tmp_path, bot_of(tmp_path, built_by(FETCH.format(url + "/a"))))
    assert len(asked) == tries and not list(tmp_path.glob("built/*"))


def test_a_registry_that_cannot_be_reached_is_trouble(tmp_path, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setenv("PIP_INDEX_URL", f"http://{host}")
        with pytest.raises(MachineTrouble, match=f"registry {host} cannot be reached"):
            build_it(tmp_path, bot_of(tmp_path, built_by(FETCH.format(f"http://{host}/a"))))


@pytest.mark.parametrize(
    "script",
    [
        "print('HTTP error 503 while getting https://pypi.org/simple/a'); exit(1)",
        "print('No space left on device'); exit(1)",
        "import os; os.kill(os.getpid(), 9)",
        "import os; os.kill(0, 9)",
    ],
)
def test_a_sandboxed_build_cannot_stop_the_run_by_acting_out_trouble(tmp_path, script):
    with pytest.raises(StartFailure):
        build_it(tmp_path, bot_of(tmp_path, built_by(script)))


def test_a_full_disk_outside_the_sandbox_is_trouble(tmp_path):
    spec = bot_of(tmp_path, built_by("open('/dev/full', 'wb', 0).write(b'x')"))
    with pytest.raises(MachineTrouble, match="3 attempts, because the disk is full"):
        build_it(tmp_path, spec, sandboxed=False)


@either_way
def test_a_build_that_is_killed_starts_again_from_the_archives_own_files(tmp_path, sandboxed):
    marker = f"build-of-{os.getpid()}-{sandboxed}"
    script = "import os, time; os.mkdir('out'); print('waiting', flush=True); time.sleep(120)"
    files = built_by(script) | {"bot.toml": f'run = "bot.py"\nbuild = "python make.py {marker}"'}
    spec = unpacked(parse_bot(str(zipped(tmp_path / "ana.zip", files))), tmp_path / "unpacked")
    log = write(tmp_path / "logs/ana.build.log")

    async def kill_each_attempt():
        for attempt in (1, 2, 3):
            await until(lambda: log.read_text().count("Z waiting") == attempt)  # noqa: B023
            for child in psutil.Process().children():
                with contextlib.suppress(psutil.Error):
                    if marker in child.cmdline():
                        child.kill()

    with pytest.raises(MachineTrouble, match="because its process was killed by SIGKILL"):
        build_it(tmp_path, spec, sandboxed, kill_each_attempt)
    assert not list(tmp_path.glob("built/*"))


def test_a_sandboxed_build_is_kept_until_its_source_changes(tmp_path):
    spec = bot_of(tmp_path, built_by("import os; os.mkdir('out')"))
    build_it(tmp_path, spec)
    build_it(tmp_path, spec)
    assert attempts(tmp_path) == 1
    write(tmp_path / "ana/new.py")
    build_it(tmp_path, spec)
    [built] = (tmp_path / "built").iterdir()
    assert attempts(tmp_path) == 2 and (built / "new.py").exists()


@pytest.mark.slow
@either_way
@pytest.mark.parametrize(("status", "error"), [(429, MachineTrouble), (404, StartFailure)])
def test_pip_behind_tls_is_asked_why_it_found_nothing(tmp_path, monkeypatch, sandboxed, status, error):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(write(tmp_path / "authority/ca.pem"))
    for name in ("PIP_CERT", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.setenv(name, str(tmp_path / "authority/ca.pem"))
    with registry(status, authority=authority) as (url, _), pytest.raises(error) as caught:
        monkeypatch.setenv("PIP_INDEX_URL", f"{url}/simple")
        build_it(tmp_path, bot_of(tmp_path, python_bot(requirements__txt="tiny")), sandboxed)
    assert ("429 Client Error" if status == 429 else "No matching distribution") in str(caught.value)


def _npm(url, home):
    write(home / ".npmrc", f"@class:registry={url}/\nfetch-retries=0\nupdate-notifier=false\n")
    return "npm install --no-audit", {"package.json": '{"dependencies": {"@class/tiny": "1"}}'}


def _go(url, home):
    write(home / ".config/go/env", f"GOPROXY={url}\nGOSUMDB=off\n")
    return "go mod download example.org/tiny@v1.0.0", {"go.mod": "module bot\n"}


def _cargo(url, home):
    source = f'[source.crates-io]\nreplace-with = "m"\n[source.m]\nregistry = "sparse+{url}/"\n'
    write(home / ".cargo/config.toml", f"{source}[net]\nretry = 0\n")
    manifest = '[package]\nname = "bot"\nversion = "1.0.0"\n[dependencies]\ntiny = "1"\n'
    return "cargo fetch", {"Cargo.toml": manifest, "src/main.rs": ""}


def _mvn(url, home):
    mirror = f"<mirror><id>m</id><mirrorOf>*</mirrorOf><url>{url}/</url></mirror>"
    write(home / ".m2/settings.xml", f"<settings><mirrors>{mirror}</mirrors></settings>")
    return "mvn --batch-mode org.example:tiny:1:run", {}


@pytest.mark.slow
@either_way
@pytest.mark.parametrize(("status", "error"), [(503, MachineTrouble), (404, StartFailure)])
@pytest.mark.parametrize("manager", [_npm, _go, _cargo, _mvn], ids=lambda manager: manager.__name__[1:])
def test_each_package_manager_reaches_its_mirror_and_is_understood(
    tmp_path, monkeypatch, manager, status, error, sandboxed
):
    if not shutil.which(manager.__name__[1:]) and os.environ.get("CI") != "true":
        pytest.skip("the package manager is not installed")
    monkeypatch.setattr(build, "PAUSES", ())
    monkeypatch.setenv("RUSTUP_HOME", os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup")))
    monkeypatch.setenv("HOME", str(home := tmp_path / "home"))
    monkeypatch.setenv("MAVEN_OPTS", f"-Duser.home={home}")
    for name in ("XDG_CONFIG_HOME", "CARGO_HOME", "NPM_CONFIG_USERCONFIG", "GOENV", "GOPROXY"):
        monkeypatch.delenv(name, raising=False)
    with registry(status) as (url, asked), pytest.raises(error):
        line, files = manager(url, home)
        recipe = f'run = "bot.py"\nbuild = "{line}"'
        build_it(tmp_path, bot_of(tmp_path, python_bot() | files | {"bot.toml": recipe}), sandboxed)
    assert asked


@pytest.mark.slow
@either_way
@pytest.mark.parametrize("line", ["pip install -r requirements.txt", "python -m pip install -r more.txt"])
def test_a_build_line_finds_pip_and_installs_for_that_bot_alone(tmp_path, sandboxed, line):
    files = {"bot.toml": f'run = "bot.py"\nbuild = "{line}"', "bot.py": "import tiny; print(tiny.__file__)"}
    spec = bot_of(tmp_path, files | {line.split()[-1]: ""})
    write(tmp_path / "ana" / line.split()[-1], write_wheel(tmp_path / "ana", 1))
    ending, [place] = play(spec, tmp_path / "logs", sandbox_in(tmp_path, spec) if sandboxed else None)
    assert ending == "exited with status 0" and place.startswith(str(tmp_path))
