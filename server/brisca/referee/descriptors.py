"""Works out how many connections the limit on file descriptors leaves room for."""

import contextlib
import sys

from brisca.referee import limits

_RESERVED_DESCRIPTORS = 600
"""The file descriptors that connections may not use, which are kept for the store, logs and bots."""


def raise_descriptor_limit() -> None:
    """Raise this process's limit on open files as far as its connections and launched bots may need."""
    if sys.platform == "win32":
        return
    with contextlib.suppress(ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 2 * limits.TCP_CONNECTIONS
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))


def most_connections() -> int:
    if sys.platform == "win32":
        return limits.TCP_CONNECTIONS
    import resource

    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    room = limit - min(limit // 2, _RESERVED_DESCRIPTORS)
    return min(room, limits.TCP_CONNECTIONS) if limit >= 0 else limits.TCP_CONNECTIONS
