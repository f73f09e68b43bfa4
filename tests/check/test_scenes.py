"""The scripted deals show what the checks say that they do, whatever the bot plays."""

import pytest

from brisca.check import scenes
from brisca.rules import ActionKind, Match, Rules, view_of
from brisca.wire.game import action_from_message
from brisca.wire.turns import turn_to_message


def turns(scene, choice):
    match, seen = Match(scene.rules, scene.key), []
    while len(seen) < scene.least:
        turn = turn_to_message(view_of(match, match.round.to_move), "match", 0)
        if match.round.to_move % 2 == scene.side:
            seen.append(turn)
            action = turn.legal_actions[choice % len(turn.legal_actions)]
        else:
            action = scenes.partners_choice(turn.legal_actions)
        match.apply(action_from_message(action))
    return seen


def offered(kind, seen):
    return any(turn.legal_actions[-1].kind == kind for turn in seen)


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize("choice", [0, 1, 2, -1])
def test_the_scenes_show_the_same_under_an_arenas_own_rules(choice, players):
    rules = Rules(players, rounds_to_win=3, exchange=True, black_hand=True)
    exchange, black_hand = (
        [turns(scene.under(rules), choice) for scene in pair] for pair in (scenes.EXCHANGE, scenes.BLACK_HAND)
    )
    assert exchange[0][-1].observation.exchanges and offered(ActionKind.EXCHANGE, exchange[1])
    assert black_hand[0][-1].observation.round == 2 and offered(ActionKind.BLACK_HAND, black_hand[1])


@pytest.mark.parametrize("choice", [0, 1, 2, -1])
def test_even_the_slowest_bot_meets_every_rule(choice):
    assert turns(scenes.PLAY[0], choice)[-1].observation.round == 2
    assert turns(scenes.EXCHANGE[0], choice)[-1].observation.exchanges
    assert offered(ActionKind.EXCHANGE, turns(scenes.EXCHANGE[1], choice))
    assert turns(scenes.BLACK_HAND[0], choice)[0].observation.round == 2
    assert offered(ActionKind.BLACK_HAND, turns(scenes.BLACK_HAND[1], choice))
    pairs = [turn for scene in scenes.PAIRS for turn in turns(scene, choice)]
    assert {turn.observation.seat for turn in pairs} == {0, 1, 2, 3}
    assert any(len(turn.observation.hand) == 1 for turn in pairs)
