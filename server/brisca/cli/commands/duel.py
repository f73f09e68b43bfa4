"""`brisca duel`"""

from typing import Annotated, Any

import typer

from brisca.cli import options
from brisca.errors import UsageError

_SPRT_CAP = 100_000
_SPRT = options.option(
    "ELO0 ELO1",
    "Stop once it is clear whether NEW leads by ELO0 or by ELO1, and exit 1 unless by ELO1. "
    f"--matches is then a cap, of {_SPRT_CAP:,} by default.",
)


@options.with_settings(without=["--schedule"])
@options.with_listening
def command(
    new: Annotated[str, typer.Argument(metavar="NEW", help="The bot in question, as [NAME=]SPEC.")],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot to measure it against.")],
    overrides: dict[str, Any],
    listening: dict[str, Any],
    sprt: Annotated[tuple[float, float] | None, _SPRT] = None,
    alpha: Annotated[float | None, options.option("P", "The risk of a wrong ELO1. Default: 0.05.")] = None,
    beta: Annotated[float | None, options.option("P", "The risk of a wrong ELO0. Default: 0.05.")] = None,
    out: options.Out = None,
    as_json: options.AsJson = False,
    debug: options.Debug = None,
    cluster: options.Cluster = None,
) -> None:
    """Say whether NEW is stronger than OLD."""
    from brisca.api.playing import Host
    from brisca.api.start import start
    from brisca.cli.render.outcome import conclude
    from brisca.cli.render.progress import Commentary
    from brisca.config.options import DuelOptions

    risks = {name: risk for name, risk in (("alpha", alpha), ("beta", beta)) if risk is not None}
    if risks and not sprt:
        raise UsageError(
            f"--{min(risks)} sets an error rate of the sequential test, so it needs --sprt ELO0 ELO1."
        )
    overrides = {"matches": _SPRT_CAP, **overrides} if sprt else overrides
    host, duel = Host(Commentary(), cluster), DuelOptions(sprt, **risks)
    conclude(start([new, old], overrides, listening, host, out, debug=debug, duel=duel), as_json=as_json)
