"""`house:expert`: a learned judge of moves."""

from brisca.rules import Action, ActionKind
from brisca_bot.house.expert.features import describe
from brisca_bot.house.expert.network import trained, worth
from brisca_bot.house.expert.rounds import Rounds
from brisca_bot.turn import Turn


def choose(turn: Turn) -> Action:
    actions = turn.legal_actions
    if actions[-1].kind != ActionKind.PLAY or len(actions) == 1:
        return actions[-1]
    worths = worth(*trained(turn.rules.players).predict(describe(Rounds.seen_from(turn.view))))[0]
    return actions[int(worths.argmax())]
