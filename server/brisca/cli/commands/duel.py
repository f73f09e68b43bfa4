"""`brisca duel`"""

from typing import Annotated, Any

import typer

from brisca.cli import hosting
from brisca.cli.options import with_settings
from brisca.errors import UsageError

_ERROR_RATE = 0.05
_MOST_ELO = 1000
_SPRT_CAP = 100_000


@with_settings(without=["--schedule"])
def command(
    new: Annotated[str, typer.Argument(metavar="NEW", help="The bot in question, as [NAME=]SPEC.")],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot to measure it against.")],
    sprt: Annotated[
        tuple[float, float] | None,
        typer.Option(
            metavar="ELO0 ELO1",
            help="Stop once it is clear whether NEW leads by ELO0 or by ELO1, and exit 1 unless by ELO1. "
            f"--matches is then a cap, of {_SPRT_CAP:,} by default.",
        ),
    ] = None,
    alpha: Annotated[
        float | None, typer.Option(metavar="P", help="The risk of accepting ELO1 wrongly. Default: 0.05.")
    ] = None,
    beta: Annotated[
        float | None, typer.Option(metavar="P", help="The risk of accepting ELO0 wrongly. Default: 0.05.")
    ] = None,
    out: hosting.Out = None,
    as_json: hosting.AsJson = False,
    debug: hosting.Debug = None,
    cluster: hosting.Cluster = None,
    listen: hosting.Listen = None,
    tls_cert: hosting.TlsCert = None,
    tls_key: hosting.TlsKey = None,
    insecure: hosting.Insecure = False,
    *,
    overrides: dict[str, Any],
) -> None:
    """Say whether NEW is stronger than OLD."""
    from brisca.cli import playing
    from brisca.tournament.event import load_event

    test = _test(sprt, alpha, beta)
    event = load_event([new, old], {"matches": _SPRT_CAP, **overrides} if sprt else overrides)
    listening = hosting.listening_from(listen, tls_cert, tls_key, insecure)
    options = playing.options_for(event, listening, keep_going=False, debug=debug, cluster=cluster)
    playing.conclude(
        playing.play_new(event, {**options, "duel": test}, out, cluster=cluster), as_json=as_json
    )


def _test(sprt: tuple[float, float] | None, alpha: float | None, beta: float | None) -> dict[str, Any]:
    if sprt and not -_MOST_ELO <= sprt[0] < sprt[1] <= _MOST_ELO:
        raise UsageError(f"--sprt needs ELO0 below ELO1, both within {_MOST_ELO} of 0, as in --sprt 0 10.")
    test: dict[str, Any] = {"sprt": sprt}
    for name, rate in (("alpha", alpha), ("beta", beta)):
        if rate is not None and not sprt:
            raise UsageError(
                f"--{name} sets an error rate of the sequential test, so it needs --sprt ELO0 ELO1."
            )
        if rate is not None and not 0 < rate < 0.5:
            raise UsageError(f"--{name} is a probability above 0 and below 0.5, such as 0.05.")
        test[name] = rate or _ERROR_RATE
    return test
