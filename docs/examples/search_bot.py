from rules_bot import pick

from brisca_bot import Action, ActionKind, Round, Turn, run

SAMPLES = 30


def play_out(position: Round, first: Action, side: int) -> int:
    position = position.copy()
    position.apply(first)
    while position.result is None:
        card = pick(position.hands[position.to_move], position.table, position.trump)
        position.apply(Action.play(card))
    return position.result.points[side] + 30 * (position.result.winning_side == side)


def choose(turn: Turn) -> Action:
    if turn.legal_actions[-1].kind != ActionKind.PLAY or len(turn.hand) == 1:
        return turn.legal_actions[-1]
    positions = [turn.sample(turn.rng) for _ in range(SAMPLES)]
    return max(
        turn.legal_actions,
        key=lambda action: sum(play_out(position, action, turn.seat % 2) for position in positions),
    )


if __name__ == "__main__":
    run(choose)
