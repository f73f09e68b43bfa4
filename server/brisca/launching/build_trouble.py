"""Decides whether a failed build is the fault of the machine or a package registry, and not of the bot."""

import errno
import os
import re
from collections.abc import Collection

from brisca.launching.failure import MachineTrouble

PIP_FOUND_NOTHING = "No matching distribution found for"
"""The text that pip prints both when a package does not exist and when its index answers with an error."""

# This pattern matches how pip, npm, Go, Cargo and Maven report an HTTP status of 401, 429 or 5xx, or a failed
# connection.
_STATUS = r"(?:401|429|5\d\d)"
_REGISTRY_FAILED = re.compile(
    rf"\b{_STATUS} (?:Client Error|Server Error|Unauthorized|Too Many)"
    rf"|\b{_STATUS} (?:Internal Server Error|Bad Gateway|Service|Gateway)|too many {_STATUS} error"
    rf"|\b(?:HTTP error|error|ERR!|got|status|status code|Return code is):? {_STATUS}\b"
    r"|Max retries exceeded|(?i:timed out|i/o timeout|handshake timeout|connection (?:refused|reset))"
    r"|(?i:could(?: not|n't) resolve host|no such host|unknown host|name or service not known)"
    r"|(?i:failure in name resolution|failed to connect|no route to host|network is unreachable)"
    r"|\bE(?:CONNREFUSED|CONNRESET|TIMEDOUT|NOTFOUND|AI_AGAIN|NETUNREACH|HOSTUNREACH)\b"
)
_LOG_IN = re.compile(r"(?<=://)[^/@\s]*@")
_LONGEST_LINE = 1000


class BuildTrouble(MachineTrouble):
    """A build failed for a reason that is not its bot's fault. The text says what happened."""

    def __init__(self, message: str, bot: str = "") -> None:
        super().__init__(message)
        self.bot = bot
        """The name of the bot that could not be built. It is set once every attempt at the build has failed.
        """


def registry_failure(output: str, registries: Collection[str]) -> str | None:
    """Search a build's output for an outage of one of the package `registries`, such as pypi.org.

    Return a sentence that describes the outage, or None. Only lines that name one of the registries count, so
    a failed download from any other site is still blamed on the bot's author.
    """
    for line in reversed(output.splitlines()):
        line = _LOG_IN.sub("", line[:_LONGEST_LINE])
        if _REGISTRY_FAILED.search(line):
            for host in registries:
                if re.search(rf"(?<![\w.-]){re.escape(host.rpartition(':')[0] or host)}(?![\w-]|\.\w)", line):
                    return f"the registry {host} failed. The package manager said: {line.strip()[:300]}"
    return None


def mentions_full_disk(output: str) -> bool:
    return any(os.strerror(code).lower() in output.lower() for code in (errno.ENOSPC, errno.EDQUOT))
