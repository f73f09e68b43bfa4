"""Finds the parts of this machine that sandboxed bots need in order to run, and builds in order to compile.

All of these paths and variables come from the referee's own environment. Nothing that a bot's author wrote
may add to them.
"""

import glob
import os
import re
import shutil
import site
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from brisca.launching.python_env import kit_paths

_TOOLS = """python python3 pypy3 uv node npm npx deno bun go java javac mvn gradle kotlin scala clojure cargo
rustc cc c++ gcc g++ clang make cmake ninja pkg-config protoc dotnet mono ruby perl php lua luajit julia
Rscript ghc runghc ocaml swift zig nim dart elixir erl racket sbcl swipl jq sh bash env git""".split()  # noqa: SIM905

_SYSTEM = """/usr /bin /sbin /lib /lib32 /lib64 /nix/store /sys/devices/system/cpu /sys/devices/system/node
/sys/kernel/mm/transparent_hugepage /etc/alternatives /etc/ld.so.* /etc/passwd /etc/group /etc/nsswitch.conf
/etc/hosts /etc/localtime /etc/os-release /etc/fonts /etc/java* /etc/.java /etc/python3* /etc/perl /etc/php
/etc/R /etc/mono /etc/dotnet /etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/openssl.cnf /etc/ca-certificates
/etc/crypto-policies /etc/pki/ca-trust /etc/pki/java /etc/pki/tls/certs /etc/pki/tls/cert.pem""".split()  # noqa: SIM905
_SYSTEM_FOR_BUILDS = ("/etc/resolv.conf", "/etc/services", "/etc/maven", "/var/lib/ghc")

_VARIABLES = re.compile(
    r"PATH|LANG|LANGUAGE|LC_\w+|TZ|LD_LIBRARY_PATH|PYTHONPATH|GRPC_VERBOSITY|OPENBLAS_\w+|\w+_THREADS"
    r"|JAVA_HOME|GOROOT|DOTNET_ROOT|RUSTUP_(HOME|TOOLCHAIN|AUTO_INSTALL)|PYENV_(ROOT|VERSION)"
)
_CERTIFICATES = r"SSL_CERT_(FILE|DIR)|\w+_(CA_BUNDLE|CAINFO|CAFILE|CA_CERTS)|PIP_(CERT|FIND_LINKS)"
_BUILD_VARIABLES = re.compile(
    rf"{_CERTIFICATES}|\w+_PROXY|PIP_(\w*INDEX\w*|TRUSTED_HOST|\w*TIMEOUT)|UV_(DEFAULT_INDEX|INDEX_URL)"
    r"|.+[_:]REGISTRY|GO(PROXY|SUMDB|NOSUMDB|NOPROXY|PRIVATE|INSECURE|FLAGS|TOOLCHAIN)|CARGO_(NET_\w+|BUILD_JOBS)"
    r"|CARGO_REGISTRIES_\w+_(INDEX|PROTOCOL)|CC|CXX",
    re.IGNORECASE,
)

_SECRET_LINE = re.compile(rb"(?im)^[^=\n]*(token|password|_auth|secret|\bkey\b|keyfile)[^=\n]*=.*$")
_SECRET_ELEMENT = re.compile(rb"(?s)<!--.*?-->|<(servers|properties)>.*?</\1>")
_FILE_SETTING = re.compile(rb"""(?m)^\s*(?:cafile|cainfo|cert|find-links)\s*=\s*["']?(/[^"'\r\n]*)""")


def is_interpreter(program: str) -> bool:
    """Whether `program` is a general tool such as python or node, and not a bot's own executable.

    Any program that lies in a folder on the PATH counts as such a tool.
    """
    folder, name = os.path.split(program)
    return name in _TOOLS or name.startswith("python3.") or folder in os.get_exec_path()


def is_too_wide(folder: Path) -> bool:
    """Whether the folder is too broad to show in the sandbox, because it includes HOME, /tmp or the like."""
    home = Path.home()
    private = (home / ".local", home / ".cargo", Path("/tmp"), Path(tempfile.gettempdir()), Path("/etc"))
    return any(path.resolve().is_relative_to(os.path.realpath(folder)) for path in (home, *private))


def variables(*, building: bool) -> dict[str, str]:
    env = {
        key: value
        for key, value in os.environ.items()
        if _VARIABLES.fullmatch(key) or (building and _BUILD_VARIABLES.fullmatch(key))
    }
    env.setdefault("PATH", os.defpath)
    # Rustup and Python normally find these folders from HOME, which is different in the sandbox.
    env.setdefault("RUSTUP_HOME", str(Path.home() / ".rustup"))
    if site.ENABLE_USER_SITE:
        env["PYTHONUSERBASE"] = site.getuserbase()
    return env


def for_play() -> set[Path]:
    paths = {Path(found) for pattern in _SYSTEM for found in glob.glob(pattern)}
    paths |= {Path(sys.executable), *kit_paths().values()}
    for prefix in (sys.prefix, sys.base_prefix):
        paths.update(_prefix(Path(prefix)))
    if site.ENABLE_USER_SITE:
        paths.add(Path(site.getusersitepackages()))
    for tool in _TOOLS:
        paths.update(installation(tool))
    env = variables(building=False)
    for key in ("JAVA_HOME", "GOROOT", "DOTNET_ROOT", "RUSTUP_HOME", "LD_LIBRARY_PATH"):
        paths.update(map(Path, env.get(key, "").split(os.pathsep)))
    return _usable(paths)


def for_builds() -> set[Path]:
    paths = set(map(Path, _SYSTEM_FOR_BUILDS))
    for key, value in os.environ.items():
        if re.fullmatch(_CERTIFICATES, key, re.IGNORECASE):
            paths.update(map(Path, (value, *value.split())))
    for text in registry_settings(Path("/")).values():
        paths.update(Path(os.fsdecode(name.strip())) for name in _FILE_SETTING.findall(text))
    return _usable(paths)


def installation(program: str) -> set[Path]:
    """Return the paths that a program needs in order to run: its own, and the tree that it is installed in.

    The program is looked up on the referee's PATH, unless it is given as an absolute path.
    """
    found = shutil.which(program)
    if not found or not os.path.isabs(found):
        return set()
    paths = {Path(found)}
    for folder in (Path(found).parent, Path(found).resolve().parent):
        if folder.name in ("bin", "shims"):
            paths.update(_prefix(folder.parent))
    return _usable(paths)


def registry_settings(home: Path) -> dict[Path, bytes]:
    """Return the contents of the package managers' settings files, with passwords and tokens removed.

    Each is keyed by the path that it should have in a sandbox whose HOME is `home`.
    """
    real = Path.home()
    config = Path(os.environ.get("XDG_CONFIG_HOME", real / ".config"))
    cargo = Path(os.environ.get("CARGO_HOME", real / ".cargo"))
    sources = {
        **{Path(name): name for name in ("/etc/pip.conf", "/etc/npmrc", "/etc/maven/settings.xml")},
        Path("/etc/xdg/pip/pip.conf"): Path("/etc/xdg/pip/pip.conf"),
        home / ".pip/pip.conf": real / ".pip/pip.conf",
        home / ".config/pip/pip.conf": os.environ.get("PIP_CONFIG_FILE", config / "pip/pip.conf"),
        home / ".config/go/env": os.environ.get("GOENV", config / "go/env"),
        home / ".npmrc": os.environ.get("NPM_CONFIG_USERCONFIG", real / ".npmrc"),
        home / ".m2/settings.xml": real / ".m2/settings.xml",
        Path("/.cargo/config.toml"): cargo / "config.toml",  # Cargo looks in every folder above a project.
    }
    settings = {}
    for place, source in sources.items():
        try:
            text = Path(source).read_bytes()
        except OSError:
            continue
        settings[place] = (_SECRET_ELEMENT if place.suffix == ".xml" else _SECRET_LINE).sub(b"", text)
    return settings


def _prefix(folder: Path) -> Iterator[Path]:
    # Only some subfolders are shown, because a virtual environment may be a project's own folder, and
    # ~/.cargo holds a log-in.
    if is_too_wide(folder) or os.path.exists(folder / "pyvenv.cfg"):
        if folder.resolve() != Path.home().resolve():
            yield from (folder / name for name in ("bin", "lib", "lib64", "include", "pyvenv.cfg"))
    else:
        yield folder


def _usable(paths: set[Path]) -> set[Path]:
    return {path for path in paths if path.is_absolute() and os.path.exists(path) and not is_too_wide(path)}
