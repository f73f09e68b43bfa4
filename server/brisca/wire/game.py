"""Converts the messages of game.proto to and from the objects of the rules."""

from brisca.rules import DECK, Action, Exchange, RoundEnding, RoundResult, Rules, Suit, Trick, View
from brisca.rules.actions import ACTIONS
from brisca.v1 import game_pb2

CARDS = {int(card): card for card in DECK}
ACTIONS_BY_FIELDS = {(int(action.kind), int(action.card or 0)): action for action in ACTIONS}


class MalformedAction(ValueError):
    """An Action message names no move at all. The error's text is written to follow the sender's name."""


def action_to_message(action: Action) -> game_pb2.Action:
    return game_pb2.Action(kind=action.kind, card=action.card)  # type: ignore[arg-type]


def action_from_message(message: game_pb2.Action) -> Action:
    kind, card = message.kind, message.card
    action = ACTIONS_BY_FIELDS.get((kind, card))
    if action is not None:
        return action
    if not kind and not card:
        raise MalformedAction("sent no action")
    if not kind or kind not in game_pb2.ActionKind.values():
        raise MalformedAction(f"sent an action of kind {kind}, which is not a kind of move")
    if kind == game_pb2.ACTION_KIND_BLACK_HAND:
        raise MalformedAction(f"sent a Black Hand with card {card}, but that move has no card")
    raise MalformedAction(f"sent card {card}, which is not in the deck (a code is 100 * suit + number)")


def rules_to_message(rules: Rules) -> game_pb2.Rules:
    return game_pb2.Rules(
        players=rules.players,
        rounds_to_win=rules.rounds_to_win,
        exchange=rules.exchange,
        black_hand=rules.black_hand,
    )


def rules_from_message(message: game_pb2.Rules) -> Rules:
    return Rules(message.players, message.rounds_to_win, message.exchange, message.black_hand)


def trick_to_message(trick: Trick) -> game_pb2.Trick:
    return game_pb2.Trick(**trick._asdict())


def trick_from_message(message: game_pb2.Trick) -> Trick:
    return Trick(message.leader, tuple([CARDS[code] for code in message.cards]), message.winning_seat)


def exchange_to_message(exchange: Exchange) -> game_pb2.Exchange:
    return game_pb2.Exchange(**exchange._asdict())


def exchange_from_message(message: game_pb2.Exchange) -> Exchange:
    return Exchange(message.seat, message.tricks_played, CARDS[message.given], CARDS[message.taken])


def round_result_to_message(result: RoundResult) -> game_pb2.RoundResult:
    return game_pb2.RoundResult(**result._asdict())


def round_result_from_message(message: game_pb2.RoundResult) -> RoundResult:
    first, second = message.points
    return RoundResult(message.winning_side, (first, second), RoundEnding(message.ending))


def view_to_message(view: View) -> game_pb2.Observation:
    return game_pb2.Observation(
        rules=rules_to_message(view.rules),
        seat=view.seat,
        round=view.round,
        dealer=view.dealer,
        hand=view.hand,  # type: ignore[arg-type]
        trump=view.trump,  # type: ignore[arg-type]
        face_up=view.face_up,  # type: ignore[arg-type]
        stock_size=view.stock_size,
        table=game_pb2.Trick(leader=view.leader, cards=view.table),  # type: ignore[arg-type]
        tricks=map(trick_to_message, view.tricks),
        exchanges=map(exchange_to_message, view.exchanges),
        points=view.points,
        rounds_won=view.rounds_won,
    )


def view_from_message(message: game_pb2.Observation, legal_actions: tuple[Action, ...]) -> View:
    return View(
        rules=rules_from_message(message.rules),
        seat=message.seat,
        round=message.round,
        dealer=message.dealer,
        hand=tuple(CARDS[code] for code in message.hand),
        trump=Suit(message.trump),
        face_up=CARDS[message.face_up],
        stock_size=message.stock_size,
        leader=message.table.leader,
        table=tuple(CARDS[code] for code in message.table.cards),
        tricks=tuple(map(trick_from_message, message.tricks)),
        exchanges=tuple(map(exchange_from_message, message.exchanges)),
        points=(message.points[0], message.points[1]),
        rounds_won=(message.rounds_won[0], message.rounds_won[1]),
        legal_actions=legal_actions,
    )
