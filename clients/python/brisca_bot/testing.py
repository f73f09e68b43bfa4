"""Turns written as text, for testing a bot without a referee."""

from random import Random

from brisca.rules import DECK, Card, Rules, Trick, View, winning_index
from brisca.rules.round import HAND_SIZE
from brisca.wire.turns import turn_to_message
from brisca_bot import search
from brisca_bot.turn import Clock, Turn

_ATTEMPTS = 200


def make_turn(
    *,
    hand: str,
    face_up: str,
    table: str = "",
    tricks: str = "",
    stock_size: int | None = None,
    rules: Rules | None = None,
    clock: Clock | None = None,
    seed: int = 0,
) -> Turn:
    """Seat 0's turn in the first round. Raises ValueError if no round could reach it.

    `table` is the cards played to this trick, and `tricks` the finished ones, with commas between them. Each
    starts with its leader's card. Who led and won them, the points and the legal actions all follow. A
    `stock_size` puts more tricks before those, of cards that you did not name, drawn with `seed`.

    >>> turn = make_turn(hand="1o 5c 7e", face_up="3e", tricks="1b 2b")
    >>> turn.points, turn.stock_size, turn.legal_actions
    ((11, 0), 32, (<Action 1o>, <Action 5c>, <Action 7e>, <Action x7e>))
    """
    rules = rules or Rules()
    players = rules.players
    held, lying, up = _cards(hand), _cards(table), Card.parse(face_up)
    named = [_cards(trick) for trick in tricks.split(",") if trick.strip()]
    if any(len(trick) != players for trick in named):
        raise ValueError(f"each of the tricks needs {players} cards, with commas between tricks: {tricks!r}")
    if len(lying) >= players:
        raise ValueError(f"the table has {len(lying)} cards, but at most {players - 1} come before a turn")
    finished = _count_tricks(players, len(held), len(named), stock_size)
    left = max(0, len(DECK) - players * (HAND_SIZE + finished))
    used = [*held, *lying, *(card for trick in named for card in trick), *([up] if left else [])]
    for card in used:
        if used.count(card) > 1:
            raise ValueError(f"{card} is in two places, but the deck has only one")

    rng = Random(seed)
    spare = [card for card in DECK if card not in used and card != up]
    leader = -len(lying) % players
    for _ in range(_ATTEMPTS):
        rng.shuffle(spare)
        earlier = [tuple(spare[i * players : (i + 1) * players]) for i in range(finished - len(named))]
        history = _history([*earlier, *named], up, leader)
        ours, theirs = (sum(t.points for t in history if t.winning_seat % 2 == side) for side in (0, 1))
        view = View(
            rules=rules,
            seat=0,
            round=1,
            dealer=((history[0].leader if history else leader) - 1) % players,
            hand=tuple(sorted(held)),
            trump=up.suit,
            face_up=up,
            stock_size=left,
            leader=leader,
            table=lying,
            tricks=history,
            exchanges=(),
            points=(ours, theirs),
            rounds_won=(0, 0),
            legal_actions=(),
        )
        if left or _face_up_is_with_its_drawer(view):
            break
    else:
        raise ValueError(f"the face-up {up} is not with the seat that drew it: name another face_up")
    legal_actions = tuple(search.sample(view, rng).legal_actions())
    message = turn_to_message(view._replace(legal_actions=legal_actions), "test", seed)
    if clock:
        message.clock.SetInParent()
        message.clock.move_ms, message.clock.bank_ms = clock
    return Turn(message)


def _cards(text: str) -> tuple[Card, ...]:
    return tuple(map(Card.parse, text.split()))


def _count_tricks(players: int, hand_size: int, named: int, stock_size: int | None) -> int:
    in_all = len(DECK) // players
    first_stock = len(DECK) - HAND_SIZE * players
    if not 1 <= hand_size <= HAND_SIZE:
        raise ValueError(f"a hand has 1 to {HAND_SIZE} cards, not {hand_size}")
    if stock_size is not None and stock_size not in range(0, first_stock + 1, players):
        raise ValueError(f"stock_size is a multiple of {players} from 0 to {first_stock}, not {stock_size}")
    if hand_size < HAND_SIZE and stock_size:
        raise ValueError(f"a hand has {HAND_SIZE} cards while the stock lasts, not {hand_size}")
    if hand_size < HAND_SIZE:
        finished = in_all - hand_size
    else:
        finished = (
            min(named, in_all - HAND_SIZE) if stock_size is None else (first_stock - stock_size) // players
        )
    if named > finished:
        raise ValueError(f"this hand and stock come after {finished} tricks, but {named} are given")
    return finished


def _history(tricks: list[tuple[Card, ...]], face_up: Card, leader: int) -> tuple[Trick, ...]:
    """Each trick was won by the next one's leader, so the seats follow by working back from this one."""
    history = []
    for cards in reversed(tricks):
        winner, leader = leader, (leader - winning_index(cards, face_up.suit)) % len(cards)
        history.append(Trick(leader, cards, winner))
    return tuple(reversed(history))


def _face_up_is_with_its_drawer(view: View) -> bool:
    players, card = view.rules.players, view.face_up
    draws = len(DECK) // players - HAND_SIZE
    drawer = (view.tricks[draws - 1].winning_seat - 1) % players
    for number, (leader, cards, _) in enumerate([*view.tricks, (view.leader, view.table, None)]):
        if card in cards:
            return number >= draws and (leader + cards.index(card)) % players == drawer
    has_cards = len(view.hand) > 1 or (drawer - view.leader) % players >= len(view.table)
    return has_cards and (card in view.hand) == (drawer == view.seat)
