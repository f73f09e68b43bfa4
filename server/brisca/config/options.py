"""The options that are stored with a tournament beside its settings, so that a resumed run reuses them."""

from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict

from brisca.errors import UsageError

_MOST_ELO = 1000


@dataclass(frozen=True)
class Listening:
    """Where and how a referee listens. Port 0 picks a free one."""

    address: str = "127.0.0.1:0"
    tls_cert: str | None = None
    tls_key: str | None = None
    insecure: bool = False


@dataclass(frozen=True)
class DuelOptions:
    """The options of a duel, which compares two bots and may stop early by a sequential test (SPRT)."""

    sprt: tuple[float, float] | None = None
    """The two Elo differences, lower first, that the sequential test decides between. None means no test."""
    alpha: float = 0.05
    beta: float = 0.05
    correct_luck: bool = False

    def __post_init__(self) -> None:
        if self.sprt and not -_MOST_ELO <= self.sprt[0] < self.sprt[1] <= _MOST_ELO:
            raise UsageError(
                f"--sprt needs ELO0 below ELO1, both within {_MOST_ELO} of 0, as in --sprt 0 10."
            )
        for name in ("alpha", "beta"):
            if not 0 < getattr(self, name) < 0.5:
                raise UsageError(f"--{name} is a probability above 0 and below 0.5, such as 0.05.")


class Options(BaseModel):
    """How a tournament was started, stored beside its settings so that a resumed run behaves the same.

    The options may hold paths on the organiser's machine, so no page or API shows them.
    """

    model_config = ConfigDict(frozen=True)

    listening: Listening = Listening()
    keep_going: bool = False
    file: str | None = None
    """The path of the tournament file that the tournament was started from, if there was one."""
    folders: tuple[str, ...] = ()
    """Every path at which the tournament's folder has been, oldest first, so that a move can be detected."""
    debug: str | None = None
    """The name of the bot that is being debugged, which uses the terminal and has no time limit."""
    duel: DuelOptions | None = None
    awaited: tuple[str, ...] = ()
    """The names of the remote bots that have not connected and that the referee is waiting for.

    Unlike the other options, this one is shown on the tournament's web pages.
    """
    arena: bool = False
    league: bool = False
    """Whether this is one of the rated tournaments that an arena (a contest server) starts on a schedule."""
    challenge: bool = False
    """Whether this tournament is a challenge: unrated matches that a team requested from a contest server.

    The bot of the team that asked is the first entrant.
    """
    old_rules: bool = False
    """Whether the tournament was started by Brisca 0.2.0 or earlier, and so keeps that release's behaviour.

    Its stored matches depend on that behaviour, which differs in three ways. Bots are seeded in the order in
    which they were entered. When all bots play only against a fixed set of opponents, they all get the same
    cards, even in the sandbox. A bot that never started is paired and ranked like any other.
    """
