"""brisca check"""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from brisca.cli import hosting
from brisca.cli.options import with_settings
from brisca.errors import UsageError
from brisca.text import count, printable

if TYPE_CHECKING:
    from brisca.check.findings import Finding

_MARKS = {"passed": ("✓", "+", "green"), "failed": ("✗", "X", "red"), "skipped": ("-", "-", "yellow")}
_INDENT = " " * 19


@with_settings(only=["--move-time", "--bank", "--lag", "--startup-time", "--join-time", "--sandbox"])
def command(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="A folder, a .py file, a command, or remote.")],
    listen: hosting.Listen = None,
    tls_cert: hosting.TlsCert = None,
    tls_key: hosting.TlsKey = None,
    insecure: hosting.Insecure = False,
    *,
    overrides: dict[str, Any],
) -> None:
    """Test a bot against the protocol. Exits 1 if a check fails."""
    import asyncio
    from collections import Counter

    from brisca.check.session import check_bot
    from brisca.cli.render.columns import shown
    from brisca.config.naming import parse_bot
    from brisca.config.settings import settings_from

    spec, settings = parse_bot(bot), settings_from(overrides)
    if spec.remote and settings.sandbox:
        raise UsageError("Only a launched bot can be put in the sandbox. Leave --sandbox out.")
    if not spec.remote and (listen or tls_cert or tls_key or insecure):
        raise UsageError("--listen, --insecure and the TLS flags are for: brisca check remote")
    verdicts: Counter[str] = Counter()

    def report(finding: "Finding") -> None:
        verdicts[finding.verdict] += 1
        _print(finding)

    listening = hosting.listening_from(listen, tls_cert, tls_key, insecure)
    asyncio.run(check_bot(spec, settings, listening, report, _say))
    if verdicts.total() == verdicts["passed"]:
        print(shown(f"{spec.name} passed all {count(verdicts.total(), 'check')}."))
        return
    print(
        shown(f"{spec.name}: " + ", ".join(f"{verdicts[each]} {each}" for each in _MARKS if verdicts[each]))
    )
    raise typer.Exit(1 if verdicts["failed"] else 0)


def _say(text: str) -> None:
    print(printable(text, keep="\n"), file=sys.stderr, flush=True)


def _print(finding: "Finding") -> None:
    from brisca.cli.render.columns import shown

    mark, plain_mark, colour = _MARKS[finding.verdict]
    mark = typer.style(mark if shown(mark) == mark else plain_mark, fg=colour)
    first, *rest = finding.text.split("\n")
    rest += [f"| {line.expandtabs(4)}" for line in finding.output.splitlines()]
    rest += [f"Cure: {finding.cure}"] if finding.cure else []
    typer.echo(f"\n{_INDENT}".join([f"{mark} {finding.check:17}{shown(first)}", *map(shown, rest)]))
