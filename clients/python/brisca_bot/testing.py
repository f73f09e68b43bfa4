"""Builds turns from text, for testing a bot without a referee."""

from random import Random
from typing import NamedTuple

from brisca.rules import DECK, Card, Exchange, Rules, Trick, View, exchange_card_for, winning_index
from brisca.rules.round import HAND_SIZE
from brisca.wire.turns import turn_to_message
from brisca_bot import search
from brisca_bot.turn import Clock, Turn

_ATTEMPTS = 200


class _Swap(NamedTuple):
    """An exchange for the face-up card, parsed from text such as "x7e>1e".

    The seat that made it is not yet known.
    """

    tricks_ago: int
    """How many tricks ago the exchange was made. It is 0 for the trick on the table."""
    place: int
    """The number of cards that had already been played to the trick when the exchange was made."""
    given: Card
    taken: Card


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

    An exchange goes before its seat's card: "x7e>1e 5o" gives the 7 for the 1, and then plays the 5.
    `face_up` is as it is now.

    >>> turn = make_turn(hand="1o 5c 7e", face_up="3e", tricks="1b 2b")
    >>> turn.points, turn.stock_size, turn.legal_actions
    ((11, 0), 32, (<Action 1o>, <Action 5c>, <Action 7e>, <Action x7e>))
    """
    rules = rules or Rules()
    players = rules.players
    held, up = tuple(map(Card.parse, hand.split())), Card.parse(face_up)
    (*named, lying), swaps = _plays([*filter(str.strip, tricks.split(",")), table])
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
    _check_swaps(swaps, up, rules, finished)

    rng = Random(seed)
    spare = [card for card in DECK if card not in (*used, up, *(swap.taken for swap in swaps))]
    leader = -len(lying) % players
    for _ in range(_ATTEMPTS):
        rng.shuffle(spare)
        earlier = [tuple(spare[i * players : (i + 1) * players]) for i in range(finished - len(named))]
        history = _history([*earlier, *named], up, leader)
        ours, theirs = (sum(t.points for t in history if t.winning_seat % 2 == side) for side in (0, 1))
        leaders = [*(trick.leader for trick in history), leader]
        exchanges = tuple(
            Exchange((leaders[-1 - ago] + place) % players, finished - ago, given, taken)
            for ago, place, given, taken in swaps
        )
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
            exchanges=exchanges,
            points=(ours, theirs),
            rounds_won=(0, 0),
            legal_actions=(),
        )
        if not (problem := _contradiction(view)):
            break
    else:
        raise ValueError(problem)
    legal_actions = tuple(search.sample(view, rng).legal_actions())
    message = turn_to_message(view._replace(legal_actions=legal_actions), "test", seed)
    if clock:
        message.clock.SetInParent()
        message.clock.move_ms, message.clock.bank_ms = clock
    return Turn(message)


def _plays(texts: list[str]) -> tuple[list[tuple[Card, ...]], list[_Swap]]:
    """Parse the text of some tricks, and return the cards of each trick and the exchanges that were made."""
    tricks, swaps = [], []
    for number, text in enumerate(texts, 1):
        cards: list[Card] = []
        for word in text.split():
            if word[0] in "xX":
                given, _, taken = word[1:].partition(">")
                if not taken:
                    raise ValueError(
                        f"an exchange names the card given and the one taken, as x7e>1e: {word!r}"
                    )
                swaps.append(_Swap(len(texts) - number, len(cards), Card.parse(given), Card.parse(taken)))
            else:
                cards.append(Card.parse(word))
        tricks.append(tuple(cards))
    return tricks, swaps


def _check_swaps(swaps: list[_Swap], face_up: Card, rules: Rules, finished: int) -> None:
    if swaps and not rules.exchange:
        raise ValueError("these rules have no exchange")
    if len({swap[:2] for swap in swaps}) < len(swaps):
        raise ValueError("a seat may exchange only once in a trick")
    for ago, place, given, taken in reversed(swaps):
        if exchange_card_for(taken) != given:
            raise ValueError(f"{given} cannot be exchanged for {taken}")
        if given != face_up:
            raise ValueError(f"the exchange leaves {given} face up, but {face_up} is face up after it")
        if place == rules.players:
            raise ValueError("an exchange goes before its seat's card, and so after the comma")
        if finished - ago >= len(DECK) // rules.players - HAND_SIZE:
            raise ValueError(f"{taken} cannot be taken in an exchange once the stock is gone")
        face_up = taken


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
    """Work out who led and who won each trick.

    Each trick was won by the leader of the next, so the seats follow by working back from the present
    `leader`.
    """
    history = []
    for cards in reversed(tricks):
        winner, leader = leader, (leader - winning_index(cards, face_up.suit)) % len(cards)
        history.append(Trick(leader, cards, winner))
    return tuple(reversed(history))


def _contradiction(view: View) -> str | None:
    """Check that a hand-written position agrees with the cards that seats were seen to pick up, such as the
    face-up card.

    Return a description of the contradiction, or None if there is none.
    """
    players = view.rules.players
    for seat, when, _, taken in view.exchanges:
        if all(trick.winning_seat != seat for trick in view.tricks[:when]):
            return f"the seat that took {taken} in an exchange had not won a trick"
        if not _is_with(view, taken, seat, when):
            return f"{taken} is not with the seat that took it in an exchange"
    draws = len(DECK) // players - HAND_SIZE
    if not view.stock_size:
        drawer = (view.tricks[draws - 1].winning_seat - 1) % players
        if not _is_with(view, view.face_up, drawer, draws):
            return f"the face-up {view.face_up} is not with the seat that drew it: name another face_up"
    return None


def _is_with(view: View, card: Card, seat: int, since: int) -> bool:
    """Whether a seat that picked up `card` after `since` tricks has played it or could still hold it."""
    players = view.rules.players
    for number, (leader, cards, _) in enumerate([*view.tricks, (view.leader, view.table, None)]):
        if card in cards:
            return number >= since and (leader + cards.index(card)) % players == seat
    room = len(view.hand) - ((seat - view.leader) % players < len(view.table))
    return len(search.known(view)[seat]) <= room and (card in view.hand) == (seat == view.seat)
