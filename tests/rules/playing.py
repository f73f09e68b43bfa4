"""Positions for tests: from seeded random play, and from the worked rounds."""

import json
from hashlib import sha256
from itertools import product
from pathlib import Path
from random import Random

from brisca.rules import Action, Match, Round, Rules, shuffled_deck, view_of
from brisca.wire.turns import seat_seed, turn_to_message

WORKED_ROUNDS = json.loads(Path(__file__).with_name("rounds.json").read_text())
EVERY_RULE_SET = [
    Rules(players, 2, exchange, black_hand)
    for players, exchange, black_hand in product((2, 4), (False, True), (False, True))
]


def key_for(seed):
    return sha256(b"%d" % seed).hexdigest()


def positions(rules, seed):
    """One match, yielded before each of its moves."""
    match, rng = Match(rules, key_for(seed)), Random(seed)
    while match.winning_side is None:
        yield match
        match.apply(rng.choice(match.round.legal_actions()))


def views(rules, seed):
    return [view_of(match, match.round.to_move) for match in positions(rules, seed)]


def worked_positions(case):
    """A worked round as a match, yielded before each of its moves. They reach rare positions."""
    match = Match(Rules(**case["rules"]), case["key"])
    match.round_number = case["round"]
    match.round = Round(match.rules, shuffled_deck(case["key"], case["round"]), case["dealer"])
    for step in case["steps"]:
        yield match
        match.round.apply(Action.parse(step.partition(" > ")[2]))


def worked_views():
    return [view_of(match, match.round.to_move) for case in WORKED_ROUNDS for match in worked_positions(case)]


def turn_messages(count, match_id="m"):
    """The first turns of one match, with ids from 1."""
    messages = [
        turn_to_message(view, match_id, seat_seed(key_for(0), view.seat))
        for view in views(Rules(), 0)[:count]
    ]
    for number, message in enumerate(messages, 1):
        message.id = number
    return messages
