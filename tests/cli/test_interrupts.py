"""Ctrl-C is never lost, although Python discards an exception that is raised in a finaliser."""

import subprocess
import sys

import pytest

SCRIPT = """
import asyncio, gc, signal, sys
from brisca import event_loop
from brisca.event_loop import run_loop

class Garbage:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

def with_garbage(function):
    def call(*arguments):
        if sys._getframe(1).f_code.co_name == "run_loop" and arguments != (50_000,):
            Garbage()
        return function(*arguments)
    return call

{patched} = with_garbage({patched})
try:
    run_loop(asyncio.sleep({seconds}))
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.mark.parametrize(("patched", "seconds"), [("event_loop._Latch.wait", 20), ("gc.set_threshold", 0)])
def test_a_signal_during_a_finaliser_interrupts_the_work_or_its_caller(patched, seconds):
    script = SCRIPT.format(patched=patched, seconds=seconds)
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 130 and "Exception ignored" in done.stderr


AT_EACH_CALL = """
import asyncio, signal, sys
from brisca import event_loop

event_loop._POLL_SECONDS = 0.001
for nth in range(20):
    calls = []

    def trace(frame, event, argument):
        if calls or frame.f_back.f_code.co_name == "run_loop" and frame.f_code.co_name == "wait":
            calls.append(event)
        if len(calls) > nth:
            signal.raise_signal(signal.SIGINT)

    sys.settrace(trace)
    try:
        event_loop.run_loop(asyncio.sleep(20))
    except KeyboardInterrupt:
        print("interrupted")
"""


def test_a_signal_at_any_call_inside_the_wait_is_a_plain_interruption():
    done = subprocess.run([sys.executable, "-c", AT_EACH_CALL], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("interrupted\n" * 20, "")
