"""Test a bot against the protocol. Exits 1 if a check fails."""

from collections import Counter
from typing import Any

import typer

from brisca.check.findings import Finding
from brisca.check.session import check_bot
from brisca.cli import options
from brisca.cli.render.columns import shown
from brisca.cli.render.findings import MARKS, print_finding
from brisca.config.bot_argument import parse_bot
from brisca.config.options import Listening
from brisca.config.settings import settings_from
from brisca.errors import UsageError
from brisca.event_loop import run_loop
from brisca.launching.sandbox import check_sandbox
from brisca.terminal import say
from brisca.text import count


@options.with_settings(only=["--move-time", "--bank", "--lag", "--startup-time", "--join-time", "--sandbox"])
@options.with_listening
def command(
    listening: dict[str, Any],
    overrides: dict[str, Any],
    bot: str = options.argument("BOT", "A folder, a .py file, a command, or remote."),
) -> None:
    spec, settings = parse_bot(bot), settings_from(overrides)
    if spec.remote and settings.sandbox:
        raise UsageError("Only a launched bot can be put in the sandbox. Leave --sandbox out.")
    if not spec.remote and listening:
        raise UsageError("--listen, --insecure and the TLS flags are for: brisca check remote")
    if "sandbox" not in overrides and not spec.remote:
        settings = settings.model_copy(update={"sandbox": _sandbox_works()})
    verdicts: Counter[str] = Counter()

    def report(finding: Finding) -> None:
        verdicts[finding.verdict] += 1
        print_finding(finding)

    run_loop(check_bot(spec, settings, Listening(**listening), report, say))
    if verdicts.total() == verdicts["passed"]:
        print(shown(f"{spec.name} passed all {count(verdicts.total(), 'check')}."))
        return
    print(shown(f"{spec.name}: " + ", ".join(f"{verdicts[each]} {each}" for each in MARKS if verdicts[each])))
    raise typer.Exit(1 if verdicts["failed"] else 0)


def _sandbox_works() -> bool:
    """Return whether the sandbox works on this machine, and tell the user whether their bot will be tested in
    it.
    """
    try:
        check_sandbox()
    except UsageError as error:
        say(f"Checking outside the sandbox, so a contest's limits are not tried. {error}")
        return False
    say("Checking in the sandbox, as a contest would run it. To check without it, add --no-sandbox.")
    return True
