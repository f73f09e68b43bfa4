"""The commands multiply small matrices, which a pool of BLAS threads only slows on a busy machine."""

import os
import subprocess
import sys

import pytest

# Runs a command, then prints how many threads a large product leaves, and the setting that a child would get.
PROBE = """
import atexit, os, runpy, sys
import psutil

@atexit.register
def report():
    import numpy
    numpy.ones((500, 500)) @ numpy.ones((500, 500))
    print(psutil.Process().num_threads(), os.environ.get("OPENBLAS_NUM_THREADS"))

runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""
UNLIMITED = {key: value for key, value in os.environ.items() if not key.endswith("_THREADS")}


def threads_and_setting(*words, **env):
    command = [sys.executable, "-c", PROBE, *words]
    done = subprocess.run(command, env=UNLIMITED | env, capture_output=True, text=True, check=False)
    return done.stdout.splitlines()[-1].split()


@pytest.mark.parametrize("command", ["review", "duel", "report", "view"])
def test_a_command_has_one_blas_thread_and_hands_no_limit_to_its_bots(command):
    assert threads_and_setting("brisca", command, "--help") == ["1", "None"]


def test_the_users_own_setting_is_kept():
    assert threads_and_setting("brisca", "review", "--help", OPENBLAS_NUM_THREADS="2")[1] == "2"


def test_a_house_bot_started_by_hand_has_one_blas_thread():
    assert threads_and_setting("brisca_bot", "house", "expert")[0] == "1"  # It ends for want of a referee.
