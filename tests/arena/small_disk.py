"""A file system of a chosen size, in a mount namespace of its own, for an arena whose disk is to fill."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path


class SmallDisk:
    def __init__(self, folder, mebibytes):
        folder.mkdir()
        script = f'mount -t tmpfs -o size={mebibytes}m small "$0" && echo mounted && exec cat'
        words = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, folder]
        self._holder = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._holder.stdout.readline() == b"mounted\n"
        self.prefix = [
            "nsenter",
            f"--target={self._holder.pid}",
            "--user",
            "--mount",
            "--preserve-credentials",
        ]
        """A command that runs another where the disk is mounted."""
        self._ballast = self.seen_from_outside(folder) / "ballast"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._holder.communicate()

    def seen_from_outside(self, path):
        return Path(f"/proc/{self._holder.pid}/root{path}")

    def fill(self, leaving_mebibytes):
        self.empty()
        with self._ballast.open("wb") as file:
            # The arena may be writing too, so the free space is measured again until it is small enough.
            while (size := shutil.disk_usage(self._ballast.parent).free - leaving_mebibytes * 2**20) > 0:
                with contextlib.suppress(OSError):
                    os.posix_fallocate(file.fileno(), file.seek(0, os.SEEK_END), size)

    def empty(self):
        self._ballast.unlink(missing_ok=True)
