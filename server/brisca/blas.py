"""Keeping NumPy's matrix products on one thread.

Ours are small, and OpenBLAS's threads spin while they wait for each other. On a busy machine that makes them
several times slower, and takes time from the bots.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

_SETTING = "OPENBLAS_NUM_THREADS"


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """NumPy, if first imported in this block, keeps to one thread for good, unless the user set a number.

    The environment is then as it was, since a bot that inherited the setting would not get its own `cpus`.
    """
    if _SETTING in os.environ:
        yield
        return
    os.environ[_SETTING] = "1"
    try:
        yield
    finally:
        del os.environ[_SETTING]
