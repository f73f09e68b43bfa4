"""What is stored with a tournament beside its settings, so that a resumed run repeats it."""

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
    sprt: tuple[float, float] | None = None
    """The leads in Elo between which a sequential test decides."""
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
    """They may hold paths of the organiser's machine, so no page or API shows them."""

    model_config = ConfigDict(frozen=True)

    listening: Listening = Listening()
    keep_going: bool = False
    file: str | None = None
    """The tournament file."""
    folders: tuple[str, ...] = ()
    """Where the tournament's folder has been, the latest last."""
    debug: str | None = None
    """The bot that has the terminal and no clock."""
    duel: DuelOptions | None = None
    awaited: tuple[str, ...] = ()
    """The absent bots for which its referee has stopped play. The pages do show these."""
    arena: bool = False
    league: bool = False
    """Whether it is one of an arena's automatic tournaments."""
    challenge: bool = False
    """Whether it is the unrated matches that its first entrant asked an arena for."""
    old_rules: bool = False
    """Whether version 0.2.0 or an earlier one started it.

    Its stored deals and pairings follow from that version's rules, so it keeps them to the end: it is seeded
    in the order of entry, a gauntlet's entrants share deals even in the sandbox, and a bot that never started
    is paired and ranked like any other.
    """
