"""Say whether NEW is stronger than OLD."""

from pathlib import Path
from typing import Any

from brisca.cli import options
from brisca.cli.render.outcome import conclude
from brisca.cli.render.progress import Commentary
from brisca.config.options import DuelOptions
from brisca.errors import UsageError
from brisca.running.playing import Host
from brisca.running.start import start

_SPRT_CAP = 100_000
_SPRT = options.option(
    "ELO0 ELO1",
    "Stop once it is clear whether NEW leads by ELO0 or by ELO1, and exit 1 unless by ELO1. "
    f"--matches is then a cap, of {_SPRT_CAP:,} by default.",
)


@options.with_settings(without=["--schedule", "--third-place", "--swiss-rounds", "--seeding"])
@options.with_listening
def command(
    overrides: dict[str, Any],
    listening: dict[str, Any],
    new: str = options.argument("NEW", "The new bot, as [NAME=]SPEC."),
    old: str = options.argument("OLD", "The old bot, which the new one is measured against."),
    sprt: tuple[float, float] | None = _SPRT,
    alpha: float | None = options.option("P", "The risk of wrongly finding a lead of ELO1. Default: 0.05."),
    beta: float | None = options.option(
        "P", "The risk of wrongly finding a lead of only ELO0. Default: 0.05."
    ),
    correct_luck: bool = options.switch(
        "--correct-luck", "Take the luck of the cards out of the interval and the test."
    ),
    env: list[str] | None = options.ENV,
    out: Path | None = options.OUT,
    as_json: bool = options.JSON,
    debug: str | None = options.DEBUG,
    cluster: str | None = options.CLUSTER,
) -> None:
    risks = {name: risk for name, risk in (("alpha", alpha), ("beta", beta)) if risk is not None}
    if risks and not sprt:
        raise UsageError(
            f"--{min(risks)} sets an error rate of the sequential test, so it needs --sprt ELO0 ELO1."
        )
    overrides = {"matches": _SPRT_CAP, **overrides} if sprt else overrides
    host, duel = Host(Commentary(), cluster), DuelOptions(sprt, **risks, correct_luck=correct_luck)
    outcome = start([new, old], overrides, listening, host, out, variables=env or (), debug=debug, duel=duel)
    conclude(outcome, as_json=as_json)
