"""Archives as various systems make them. Files are a dictionary from path to text, bytes or a Link."""

import io
import json
import stat
import tarfile
import zipfile
from typing import NamedTuple

BOT = "from brisca_bot import run\n\nrun(lambda turn: turn.legal_actions[0])\n"
ENTRY = {"bot.toml": 'run = "bot.py"\n', "bot.py": BOT}


class Link(NamedTuple):
    target: str
    hard: bool = False


class _Unflagged(zipfile.ZipInfo):
    """A name in a given encoding, without the flag that says UTF-8."""

    def __init__(self, name, encoding):
        super().__init__(name)
        self._encoding = encoding

    def _encodeFilenameFlags(self):
        return self.filename.encode(self._encoding), self.flag_bits


def within(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def notebook(*cells):
    """The text of a Jupyter notebook with these cells of code, after a cell of prose."""
    code = [
        {
            "cell_type": "code",
            "metadata": {},
            "outputs": [],
            "execution_count": 1,
            "source": cell.splitlines(True),
        }
        for cell in cells
    ]
    prose = {"cell_type": "markdown", "metadata": {}, "source": ["# Call run(choose) from brisca_bot"]}
    return json.dumps({"cells": [prose, *code], "metadata": {}, "nbformat": 4, "nbformat_minor": 0})


def zip_bytes(files):
    """The bytes of a zip, to put inside another archive."""
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def zipped(path, files, system="unix", method=zipfile.ZIP_DEFLATED):
    """Windows writes backslashes, its code page and no modes. macOS adds its leftovers."""
    if system == "macos":
        twins = {"__MACOSX/{}/._{}".format(*name.rpartition("/")[::2]): b"\0\5\26\7" for name in files}
        files = {".DS_Store": b"\0", **files, **twins}
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            windows = system == "windows"
            info = _Unflagged(name.replace("/", "\\"), "cp850") if windows else _Unflagged(name, "utf-8")
            info.create_system, info.compress_type = 0 if windows else 3, method
            info.external_attr = (stat.S_IFLNK if isinstance(content, Link) else stat.S_IFREG | 0o644) << 16
            archive.writestr(info, content.target if isinstance(content, Link) else content)
    return path


def tarred(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        for name, content in files.items():
            info, data = tarfile.TarInfo(name), content.encode() if isinstance(content, str) else content
            if isinstance(content, Link):
                info.type, info.linkname, data = (
                    tarfile.LNKTYPE if content.hard else tarfile.SYMTYPE,
                    data[0],
                    b"",
                )
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return path
