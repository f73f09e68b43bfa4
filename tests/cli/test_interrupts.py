"""Ctrl-C is never lost, although Python discards an exception that is raised in a finaliser."""

import subprocess
import sys

import pytest

SCRIPT = """
import asyncio, gc, signal, sys, threading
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


@pytest.mark.parametrize(("patched", "seconds"), [("threading.Event.wait", 20), ("gc.set_threshold", 0)])
def test_a_signal_during_a_finaliser_interrupts_the_work_or_its_caller(patched, seconds):
    script = SCRIPT.format(patched=patched, seconds=seconds)
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 130 and "Exception ignored" in done.stderr
