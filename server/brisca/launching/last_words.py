"""Searches a bot's output for the error that ended its process.

Brisca's Python client library catches and prints exceptions in a bot's code and keeps running, so not every
traceback in the output was fatal.
"""

import re

_STAMP = r"(?:\d{4}-\d\d-\d\dT[\d:.]+Z )?"
_KITS_HEADING = re.compile(rf"{_STAMP}brisca-bot: (error|[a-z ]+) in match ")
_TRACEBACK = re.compile(
    rf"{_STAMP}(Traceback \(most recent call last\):| |$|During handling|The above exception)"
)
_CAUSE = re.compile(
    rf"{_STAMP}((?:[\w.]*(?:Error|Exception)\b|panic:|[Ff]atal (?:Python )?error:|thread .* panicked).*)"
)
_LONGEST_CAUSE = 200


def without_caught_errors(output: str) -> str:
    r"""Return a bot's output without the tracebacks that Brisca's Python client library caught and printed.

    The process survived those errors, so they do not explain why it ended.

    >>> caught = "brisca-bot: error in match 1:\nTraceback (most recent call last):\n  File x\nKeyError: 3\n"
    >>> without_caught_errors(caught + "out of memory")
    'out of memory'
    """
    kept, in_traceback = [], False
    for line in output.splitlines():
        if heading := _KITS_HEADING.match(line):
            in_traceback = heading[1] == "error"
        elif in_traceback:
            # The first line that is not part of the traceback names the error, and is the last to be dropped.
            in_traceback = bool(_TRACEBACK.match(line))
        else:
            kept.append(line)
    return "\n".join(kept)


def fatal_error(output: str) -> str:
    r"""Return the last line of the output that names an exception or a panic, or "" if there is none.

    >>> fatal_error("Traceback (most recent call last):\n  File x\nMemoryError: no room\nbye")
    'MemoryError: no room'
    """
    causes = [found[1] for line in output.splitlines() if (found := _CAUSE.match(line))]
    return causes[-1][:_LONGEST_CAUSE] if causes else ""
