"""Keeps NumPy's matrix products on one thread.

The referee's matrices are small, and OpenBLAS's threads spin while they wait for each other. On a busy
machine that makes the products several times slower, and takes CPU time from the bots.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

_SETTING = "OPENBLAS_NUM_THREADS"


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit NumPy to one thread for the life of the process, if NumPy is first imported in this block.

    A number of threads that the user has set is respected. The environment is restored after the block,
    because a bot that inherited the variable would not get the threads that its `cpus` setting allows.
    """
    if _SETTING in os.environ:
        yield
        return
    os.environ[_SETTING] = "1"
    try:
        yield
    finally:
        del os.environ[_SETTING]
