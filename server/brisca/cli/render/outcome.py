"""The last words of `run`, `duel` and `resume`."""

import json
import textwrap

from brisca.cli.render.tables import print_summary
from brisca.results.summary import Summary
from brisca.scheduler.dry_run import DryRun
from brisca.text import count, duration, printable, say


def conclude(outcome: Summary | DryRun, *, as_json: bool) -> None:
    """Print the result. A sequential test is a gate, which only H1 passes."""
    if isinstance(outcome, DryRun):
        print(json.dumps(outcome.to_json(), indent=2) if as_json else printable(_dry_run(outcome), keep="\n"))
        return
    print_summary(outcome, "json" if as_json else "table")
    if outcome.duel and as_json:
        say(outcome.duel.sentence())
    if outcome.duel and outcome.duel.test and outcome.duel.verdict != "H1":
        raise SystemExit(1)


def _dry_run(found: DryRun) -> str:
    lines = [
        f"{len(found.broken) or 'None'} of {count(found.bots, 'bot')} failed{':' if found.broken else '.'}"
    ]
    lines += [textwrap.indent(f"{name}: {why}", "    ")[2:] for name, why in found.broken.items()]
    if found.untried:
        lines.append(f"Not played, and left out of the estimate: {', '.join(found.untried)}.")
    timed = found.bots - len(found.broken) - len(found.untried) >= 2
    expected = (
        f", and should take about {duration(round(found.seconds) or 1)}."
        if timed
        else ". No two of its bots could be timed, so there is no estimate."
    )
    return "\n".join([*lines, f"The run has {count(found.matches, 'match')}{expected}"])
