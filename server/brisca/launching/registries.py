"""Finds the hosts that this machine's package managers, such as pip and npm, download from.

It also configures those programs to use the HTTP proxy that is a sandboxed build's only way to the network.
"""

import os
import re
import shutil
import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from brisca.launching import toolchains

PROXY_HOST, PROXY_PORT = "127.0.0.1", 3128
"""The address of the HTTP proxy through which a sandboxed build downloads packages.

The sandbox has a private network, so this address exists only inside it.
"""

_URL = r"https?://(?:[^/@\s]*@)?([\w.-]+(?::\d+)?)"
_BARE_HOST = re.compile(r"^GOSUMDB=([\w-]+(?:\.[\w-]+)+)")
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
    """A package manager, with patterns for the settings that tell it where to fetch from."""

    program: str
    """The package manager's executable. Its settings are read only if this executable is on the PATH."""
    public: tuple[str, ...]
    """The hosts that the package manager uses when no mirror is set."""
    files: str = ""
    """A pattern for the names of the package manager's settings files."""
    variables: str = ""
    """A pattern for the names of the package manager's environment variables."""
    mirror: str = "(?!)"
    """A pattern that finds a setting which names a mirror to use in place of the public package registry."""
    extra: str = "(?!)"
    """A pattern that finds a setting which names package registries to use in addition to the main one."""


_MAVEN_CENTRAL = ("repo.maven.apache.org", "repo1.maven.org")
_VALUE = r"\s*[=:].*(?:\n[ \t]+.*)*"  # In pip's files, a value goes on over indented lines.
_MANAGERS = (
    _Manager(
        sys.executable,
        ("pypi.org", "files.pythonhosted.org"),
        files=r"pip\.conf",
        variables=r"PIP_\w+",
        mirror=rf"^(?:pip_)?index[-_]url{_VALUE}",
        extra=rf"^(?:pip_)?(?:extra[-_]index[-_]url|find[-_]links){_VALUE}",
    ),
    _Manager(
        "npm",
        ("registry.npmjs.org",),
        files=r"\.?npmrc",
        variables=r"NPM_CONFIG_.*REGISTRY",
        mirror=r"^\s*(?:npm_config_)?registry *=.*",
        extra=r"^\s*(?:npm_config_)?@[^:\s]+:registry *=.*",
    ),
    # Go's proxy redirects the download of a large module to Google's storage, so that host is needed too.
    _Manager("go", ("proxy.golang.org", "storage.googleapis.com"), "env", "GOPROXY", mirror=r"^GOPROXY=.*"),
    # Go asks its checksum database directly whenever its proxy does not mirror that. The setting holds the
    # database's host, or else a name and a key followed by a URL.
    _Manager("go", ("sum.golang.org",), "env", "GOSUMDB", mirror=r"^GOSUMDB=.*"),
    _Manager(
        "cargo",
        ("index.crates.io", "static.crates.io"),
        files=r"config\.toml",
        variables=r"CARGO_REGISTRIES_\w+_INDEX",
        # A mirror of the index may still leave the downloads to crates.io, so the public hosts always stay.
        extra=r"^\s*(?:registry|index|cargo_registries_\w+) *=.*",
    ),
    _Manager(
        "mvn",
        _MAVEN_CENTRAL,
        files=r"settings\.xml",
        mirror=r"(?s)<mirror>(?=(?:(?!</mirror>).)*<mirrorOf>[^<]*(?:central|(?<!http:)\*)).*?</mirror>",
        extra=r"<url>[^<]*",
    ),
    _Manager("gradle", (*_MAVEN_CENTRAL, "plugins.gradle.org", "plugins-artifacts.gradle.org")),
    _Manager("dotnet", ("api.nuget.org",)),
)


def machine_registries() -> tuple[str, ...]:
    """Return the hosts that the package managers on this machine fetch from, according to their settings."""
    found: set[str] = set()
    for manager in (manager for manager in _MANAGERS if shutil.which(manager.program)):
        settings = "\n".join(_settings_of(manager))
        mirrors = _hosts_in(settings, manager.mirror)
        found |= mirrors | _hosts_in(settings, manager.extra)
        if not mirrors or manager.public[0] in mirrors:
            found.update(manager.public)
    return tuple(sorted(found))


def _settings_of(manager: _Manager) -> Iterator[str]:
    """Yield the text of the manager's settings files, and its variables as lines of the form NAME=VALUE."""
    for name, value in os.environ.items():
        if re.fullmatch(manager.variables, name.upper()):
            yield f"{name}={value}"
    for place, text in toolchains.registry_settings(Path("/")).items():
        if re.fullmatch(manager.files, place.name):
            yield text.decode(errors="replace")


def _hosts_in(settings: str, pattern: str) -> set[str]:
    lines = re.findall(pattern, settings, re.MULTILINE | re.IGNORECASE)
    hosts = {host.lower() for line in lines for host in re.findall(_URL, line) or _BARE_HOST.findall(line)}
    # Maven blocks plain HTTP with a mirror at 0.0.0.0, which would lead to this machine.
    return hosts - {"0.0.0.0"}


def on_loopback(hosts: Collection[str]) -> dict[int, str]:
    """Return the package registries in `hosts` that run on localhost, keyed by their ports.

    A sandboxed build has a private network, and normally reaches registries through an HTTP proxy. Go and
    Java bypass any proxy for localhost, so the caller must forward these ports from inside the sandbox to the
    real registries.
    """
    found = (re.fullmatch(r"(?:localhost|127\.0\.0\.1):(\d+)", host) for host in sorted(hosts))
    by_port = {int(each[1]): each[0] for each in found if each}
    return {port: host for port, host in by_port.items() if 1024 <= port < 2**16 and port != PROXY_PORT}


def proxied_variables(env: Mapping[str, str]) -> dict[str, str]:
    """Return a copy of the environment variables `env` for a sandboxed build.

    The build can reach the network only through an HTTP proxy that the referee runs, so the copy names that
    proxy in place of the machine's own. User names and passwords are removed from URLs.
    """
    kept = {
        key: re.sub(_LOG_IN, "", value) for key, value in env.items() if not key.upper().endswith("_PROXY")
    }
    names = ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY")
    java = (f" -D{each}.proxyHost={PROXY_HOST} -D{each}.proxyPort={PROXY_PORT}" for each in ("http", "https"))
    kept["JAVA_TOOL_OPTIONS"] += "".join(java)
    return kept | dict.fromkeys(names, f"http://{PROXY_HOST}:{PROXY_PORT}")


def proxied_settings(home: Path) -> dict[Path, bytes]:
    """Return the contents of the package managers' settings files for a sandboxed build, keyed by path.

    The machine's proxy settings and credentials are removed. The build can reach the network only through an
    HTTP proxy that the referee runs. That proxy is written into Maven's file, because Maven ignores proxy
    environment variables.
    """
    files = {
        place: re.sub(
            _LOG_IN.encode(), b"", re.sub(rb"(?s)<proxies>.*?</proxies>", b"", _PROXY_LINE.sub(b"", text))
        )
        for place, text in toolchains.registry_settings(home).items()
    }
    maven = home / ".m2/settings.xml"
    settings = files[maven] if b"</settings>" in files.get(maven, b"") else b"<settings></settings>"
    return files | {maven: settings.replace(b"</settings>", _MAVEN_PROXIES + b"</settings>")}
