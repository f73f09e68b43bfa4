"""Prints the result of each check that `brisca check` or an arena runs on a bot."""

import typer

from brisca.check.findings import Finding
from brisca.cli.render.columns import shown
from brisca.v1 import arena_pb2

MARKS = {"passed": ("✓", "+", "green"), "failed": ("✗", "X", "red"), "skipped": ("-", "-", "yellow")}
_INDENT = " " * 19


def print_finding(finding: Finding | arena_pb2.Finding, *, err: bool = False) -> None:
    mark, plain_mark, colour = MARKS.get(finding.verdict, MARKS["skipped"])
    mark = typer.style(mark if shown(mark) == mark else plain_mark, fg=colour)
    first, *rest = finding.text.split("\n")
    rest += [f"| {line.expandtabs(4)}" for line in finding.output.splitlines()]
    rest += [f"Cure: {finding.cure}"] if finding.cure else []
    heading = f"{mark} {shown(finding.check):17}{shown(first)}"
    typer.echo(f"\n{_INDENT}".join([heading, *map(shown, rest)]), err=err)
