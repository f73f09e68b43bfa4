"""Prints the `brisca_bot` library's messages for a bot's author on standard error."""

import os
import sys
import traceback

from brisca.hints import with_cure
from brisca.safe_text import printable
from brisca.v1.match_pb2 import FaultKind
from brisca.v1.referee_pb2 import PlayResponse

_DRAW_AN_INDEX = "NumPy takes each action for a row of numbers. Draw an index, or use turn.rng.choice."
_KIT = os.path.dirname(__file__)
_FAULTS = {value: name.removeprefix("FAULT_KIND_").lower() for name, value in FaultKind.items()}


def say(text: str) -> None:
    print("brisca-bot:", printable(text, keep="\n"), file=sys.stderr, flush=True)


def print_notices(response: PlayResponse) -> None:
    for notice in response.notices[:]:
        event = notice.WhichOneof("event")
        if event == "message":
            say(notice.message)
        elif event == "fault":
            fault = notice.fault
            kind = _FAULTS.get(fault.kind, "fault").replace("_", " ")
            say(f"{kind} in match {notice.match_id}, round {fault.round}: {fault.detail}")


def failure(error: Exception, where: str) -> str:
    """Log an exception from the author's code, and return one line about it for the referee."""
    debugger = sys.modules.get("bdb")
    if debugger and isinstance(error, debugger.BdbQuit):
        raise KeyboardInterrupt from None
    trace = error.__traceback__
    while trace and trace.tb_next and os.path.dirname(trace.tb_frame.f_code.co_filename) == _KIT:
        trace = trace.tb_next
    report = traceback.TracebackException(type(error), error, trace)
    line = f"{type(error).__name__}: {report}".removesuffix(": ")
    cure = _DRAW_AN_INDEX if line == "ValueError: a must be 1-dimensional" else ""
    say(with_cure(f"error in {where}:\n{''.join(report.format()).rstrip()}", cure))
    line += cure and f". {cure}"
    if not report.stack:
        return line
    frame = report.stack[-1]
    return f"{line[:800]} ({os.path.basename(frame.filename)}, line {frame.lineno})"
