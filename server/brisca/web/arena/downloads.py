"""Builds the files that a team downloads from an arena: the referee's wheel, and example bot projects."""

import base64
import csv
import hashlib
import importlib.metadata
import io
import re
import zipfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from brisca.launching.python_env import kit_paths
from brisca.new_bot import TEMPLATES, template_files
from brisca.shipped import PACKAGE, files_under, manual_files, shipped_root
from brisca.version import __version__

WHEEL_NAME = f"brisca_referee-{__version__}-py3-none-any.whl"
_INFO = f"brisca_referee-{__version__}.dist-info"
_WHEEL = "Wheel-Version: 1.0\nGenerator: brisca-referee\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_PLAIN_FILE = 0o100644


def starter_name(language: str) -> str:
    return f"brisca-starter-{language}.zip"


@cache
def starter(language: str) -> bytes:
    """Return a zip file of the project that `brisca new` writes for this language.

    The zip has no top-level folder, because most programs add one when they unpack it.
    """
    files = template_files(TEMPLATES[language])
    return _zipped({name.as_posix(): file.read_bytes() for name, file in files.items()})


@cache
def wheel() -> bytes:
    """Return a wheel of the running referee. It is built from the installed files, and needs no checkout."""
    files = {name: file.read_bytes() for name, file in _package_files().items()}
    installed = importlib.metadata.distribution("brisca-referee")
    # In an editable installation, the metadata has the version from when it was installed, which may be
    # stale.
    metadata = re.sub(
        r"(?m)^Version: .*", f"Version: {__version__}", installed.read_text("METADATA") or "", count=1
    )
    info = {
        "METADATA": metadata,
        "WHEEL": _WHEEL,
        "entry_points.txt": installed.read_text("entry_points.txt"),
        "licenses/LICENSE": installed.read_text("licenses/LICENSE"),
    }
    files |= {f"{_INFO}/{name}": text.encode() for name, text in info.items() if text}
    return _zipped(files | {f"{_INFO}/RECORD": _record(files)})


def _package_files() -> dict[str, Path]:
    """Return the files that hatch.toml puts in a wheel, keyed by their paths within the wheel."""
    root, shipped = shipped_root(), manual_files()
    for template in TEMPLATES.values():
        shipped |= {file.relative_to(root).as_posix(): file for file in template_files(template).values()}
    files = {f"brisca/templates/{name}": file for name, file in shipped.items()}
    for package in (PACKAGE, kit_paths()["brisca_bot"]):
        code = (file for file in files_under(package) if not file.is_relative_to(PACKAGE / "templates"))
        files |= {file.relative_to(package.parent).as_posix(): file for file in code}
    return files


def _record(files: Mapping[str, bytes]) -> bytes:
    """Return the wheel's RECORD file, which lists each file with its hash and its size.

    See https://packaging.python.org/specifications/binary-distribution-format/
    """
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        rows.writerow((name, f"sha256={digest}", len(data)))
    rows.writerow((f"{_INFO}/RECORD", "", ""))
    return text.getvalue().encode()


def _zipped(files: Mapping[str, bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name, date_time=(2020, 1, 1, 0, 0, 0))
            member.external_attr = _PLAIN_FILE << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return data.getvalue()
