"""A cluster: `python -m tests.benchmarks.cluster [costs|speed-up]`. It exits 1 if the target is missed.

`speed-up` takes about a quarter of an hour, most of it asleep.
"""

import json
import pickle
import sys
import time
from dataclasses import replace
from pathlib import Path
from subprocess import PIPE

from tests.cluster.lab import ADDRESS, Lab, events, finished

LEAST_SPEED_UP = 6.5
SLEEPER = """
import time
from brisca_bot import run

def choose(turn):
    time.sleep(0.02)
    return turn.rng.choice(turn.legal_actions)

run(choose)
"""


def timed_run(lab, name):
    """The whole command is timed: joining the cluster, trying the bots and printing the standings too."""
    (lab.private / "sleeper.py").write_text(SLEEPER)
    bots = [f"{bot}=sleeper.py" for bot in "abcd"]
    began = time.monotonic()
    done = lab.brisca("run", *bots, "--matches=40", "--seed=1", "--cluster", ADDRESS, "--json", "--out", name)
    seconds, jobs = time.monotonic() - began, events(lab.private / name, "job")
    playing = sum(each["seconds"] for each in jobs)
    print(f"{name}: {seconds:.1f} s, with {len(jobs)} jobs that took {playing:.1f} s in all", flush=True)
    return seconds, json.loads(done.stdout)["fingerprint"]


def coordinate_instant_nodes():
    """Run `brisca` with nodes that play one real job, and then answer every task with copies of its
    matches.
    """
    from brisca import cli
    from brisca.scheduler.job import BenchCall, Report, TimeTaken
    from brisca.scheduler.workers.ray import tasks
    from brisca.tournament.runner import Runner

    def play(job, order, *archives):
        [pairing] = job.pairings
        if not hasattr(tasks, "sample"):
            first = replace(pairing, deals=(range(1, 6),))
            tasks.sample = tasks.play(replace(job, pairings=(first,), seconds=None), order, *archives)
        recorded = [pickle.dumps(match) for report in tasks.sample.reports for match in report.matches]

        def copy(deal, lane):
            match, bots = pickle.loads(recorded[(2 * deal + lane) % len(recorded)]), pairing.lane_sides(lane)
            place = pairing.match_id(deal, lane)._asdict()
            return match._replace(
                result=match.result._replace(**place, bot0=bots[0].number, bot1=bots[1].number)
            )

        matches = [copy(deal, lane) for deals in pairing.deals for deal in deals for lane in (0, 1)]
        marks = [BenchCall("played_out", side.number) for side in pairing.sides]
        thinking = {side.number: TimeTaken(0.001, 1000, 1) for side in pairing.sides}
        return replace(tasks.sample, reports=[Report(matches, marks=marks, thinking=thinking)])

    async def run(runner, way, real=Runner.run, **options):
        began = time.process_time()
        await real(runner, way, **options)
        Path("cpu-seconds").write_text(str(time.process_time() - began))

    tasks.play, tasks.preflight, Runner.run = play, lambda *_: tasks.TaskOutcome(""), run
    cli.main()


def coordinator_cost(lab, name, bots, matches):
    """Its CPU seconds, jobs and matches."""
    root = Path(__file__).parents[2]
    words = ["run", *(f"b{bot}=house:random" for bot in range(bots)), "--matches", matches, "--out", name]
    script = ["env", f"PYTHONPATH={root}", sys.executable, "-m", "tests.benchmarks.cluster"]
    finished(lab.start(*script, *words, "--cluster", ADDRESS, stdout=PIPE, stderr=PIPE))
    jobs = events(lab.private / name, "job")
    seconds = float((lab.private / "cpu-seconds").read_text())
    return seconds, len(jobs), sum(each["matches"] for each in jobs)


def print_costs(lab):
    seconds, _, matches = coordinator_cost(lab, "long", 2, 50_000)
    for_a_match = seconds / matches
    stored = (lab.private / "long" / "brisca.db").stat().st_size / matches
    print(f"coordinator, for each match: {for_a_match * 1e3:.2f} ms of CPU, {stored:,.0f} bytes of database")
    seconds, jobs, matches = coordinator_cost(lab, "wide", 60, 2)
    for_a_job = (seconds - matches * for_a_match) / jobs
    print(f"coordinator, for each of {jobs:,} jobs: {for_a_job * 1e3:.1f} ms of CPU")


def main(parts):
    with Lab() as lab:
        lab.start_head()
        lab.start_worker(cpus=1)
        if "costs" in parts:
            print_costs(lab)
        if "speed-up" not in parts:
            return 0
        one, fingerprint = timed_run(lab, "one-cpu")
        lab.start_worker(cpus=7)
        eight, same = timed_run(lab, "eight-cpus")
    print(f"speed-up: {one / eight:.2f}, and the target is {LEAST_SPEED_UP}")
    assert fingerprint == same
    return int(one / eight < LEAST_SPEED_UP)


if __name__ == "__main__":
    if sys.argv[1:2] == ["run"]:
        coordinate_instant_nodes()
    else:
        sys.exit(main(sys.argv[1:] or ["costs", "speed-up"]))
