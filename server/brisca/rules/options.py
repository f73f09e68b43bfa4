"""The choices that a tournament makes among the rules."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Rules:
    """The optional rules under which a match is played."""

    players: int = 2
    rounds_to_win: int = 3
    exchange: bool = True
    black_hand: bool = False

    def __post_init__(self) -> None:
        if self.players not in (2, 4):
            raise ValueError(f"Brisca is for 2 or 4 players, not {self.players}")
        if self.rounds_to_win < 1:
            raise ValueError(f"rounds_to_win must be at least 1, not {self.rounds_to_win}")
