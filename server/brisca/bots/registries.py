"""Which hosts this machine's package managers fetch from, and how to send them through a build's proxy."""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from brisca.bots import toolchains

PROXY_HOST, PROXY_PORT = "127.0.0.1", 3128
"""Inside a confined build, which has a loopback of its own."""

_URL = r"https?://(?:[^/@\s]*@)?([\w.-]+(?::\d+)?)"
_LOG_IN = r"(?<=://)[^/@\s]*@"
_PROXY_LINE = re.compile(rb"(?im)^[ \t]*(?:https?[-_.]|no[-_]?)?proxy[ \t]*=.*$")
_MAVEN_PROXIES = (
    "<proxies>"
    + "".join(
        f"<proxy><id>{scheme}</id><protocol>{scheme}</protocol>"
        f"<host>{PROXY_HOST}</host><port>{PROXY_PORT}</port></proxy>"
        for scheme in ("http", "https")
    )
    + "</proxies>"
).encode()


class _Manager(NamedTuple):
    program: str
    """By which it is known to be installed."""
    files: str
    """A pattern for the names of its settings."""
    variables: str
    setting: str
    """A pattern for the part of its settings that names a registry."""
    public: tuple[str, ...]


_MANAGERS = (
    _Manager(
        sys.executable,
        r"pip\.conf",
        r"PIP_\w*INDEX_URL",
        r"^[\w-]*index[-_]url.*(?:\n[ \t]+.*)*",
        ("pypi.org", "files.pythonhosted.org"),
    ),
    _Manager("npm", r"\.?npmrc", "NPM_CONFIG_REGISTRY", r"^[^#;\n]*registry *=.*", ("registry.npmjs.org",)),
    _Manager("go", "env", "GOPROXY", r"^GOPROXY=.*", ("proxy.golang.org", "sum.golang.org")),
    _Manager(
        "cargo",
        r"config\.toml",
        r"CARGO_REGISTRIES_\w+_INDEX",
        r"^\s*(?:registry|index) *=.*",
        ("index.crates.io", "static.crates.io"),
    ),
    _Manager("mvn", r"settings\.xml", "", r"<url>[^<]*", ("repo.maven.apache.org", "repo1.maven.org")),
)


def machine_registries() -> tuple[str, ...]:
    """For each installed package manager, the hosts that its settings name, or else its public ones."""
    found: set[str] = set()
    for manager in (manager for manager in _MANAGERS if shutil.which(manager.program)):
        # Maven blocks plain HTTP with a mirror at 0.0.0.0, which would lead to this machine.
        named = {host.lower() for text in _mentions(manager) for host in re.findall(_URL, text)} - {"0.0.0.0"}
        found |= named if named and named.isdisjoint(manager.public) else {*named, *manager.public}
    return tuple(sorted(found))


def _mentions(manager: _Manager) -> Iterator[str]:
    yield from (value for key, value in os.environ.items() if re.fullmatch(manager.variables, key.upper()))
    for place, text in toolchains.registry_settings(Path("/")).items():
        if re.fullmatch(manager.files, place.name):
            yield from re.findall(manager.setting, text.decode(errors="replace"), re.MULTILINE)


def proxied_variables(env: Mapping[str, str]) -> dict[str, str]:
    """A build's variables with its proxy in place of this machine's, and without the log-ins in URLs."""
    kept = {
        key: re.sub(_LOG_IN, "", value) for key, value in env.items() if not key.upper().endswith("_PROXY")
    }
    names = ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY")
    java = (f" -D{each}.proxyHost={PROXY_HOST} -D{each}.proxyPort={PROXY_PORT}" for each in ("http", "https"))
    kept["JAVA_TOOL_OPTIONS"] += "".join(java)
    return kept | dict.fromkeys(names, f"http://{PROXY_HOST}:{PROXY_PORT}")


def proxied_settings(home: Path) -> dict[Path, bytes]:
    """The same for the package managers' files. Maven takes a proxy from nowhere else."""
    files = {
        place: re.sub(
            _LOG_IN.encode(), b"", re.sub(rb"(?s)<proxies>.*?</proxies>", b"", _PROXY_LINE.sub(b"", text))
        )
        for place, text in toolchains.registry_settings(home).items()
    }
    maven = home / ".m2/settings.xml"
    settings = files[maven] if b"</settings>" in files.get(maven, b"") else b"<settings></settings>"
    return files | {maven: settings.replace(b"</settings>", _MAVEN_PROXIES + b"</settings>")}
