"""A command run in the tests' own process, which saves its start-up time."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from brisca.cli import main


def brisca_here(*arguments, status=0):
    stdout, stderr = io.StringIO(), io.StringIO()
    argv = patch.object(sys, "argv", ["brisca", *map(str, arguments)])
    with argv, redirect_stdout(stdout), redirect_stderr(stderr), pytest.raises(SystemExit) as ended:
        main()
    assert ended.value.code == status, stderr.getvalue()
    return SimpleNamespace(stdout=stdout.getvalue(), stderr=stderr.getvalue())
