"""Derives all the shuffles of a match from one random seed.

The seed is called the deal key, and is written as 64 lower-case hex digits.
"""

import hmac
import json
from collections.abc import Sequence
from hashlib import sha256

from brisca.rules.cards import DECK, Card

_CODES = {card: b"%d" % card for card in DECK}


def secret_of(seed: str) -> bytes:
    return sha256(seed.encode()).digest()


def deal_key(secret: bytes, label: Sequence[str | int], number: int) -> str:
    """Return the key (the random seed) from which the cards of a match are shuffled.

    The key is derived from the tournament's `secret`. `label` identifies the two bots that meet, so that each
    pair of bots gets different cards, and `number` says which of their deals this is.
    """
    return hmac.digest(secret, json.dumps([*label, number]).encode(), "sha256").hex()


def commitment(key: str) -> str:
    return sha256(key.encode()).hexdigest()


def first_dealer(key: str, players: int) -> int:
    return int.from_bytes(sha256(f"{key}:dealer".encode()).digest()[:4]) % players


def shuffled_deck(key: str, round_number: int) -> list[Card]:
    """The shuffled deck of one round of a match, with the top card first. Rounds count from 1."""
    prefix = f"{key}:{round_number}:".encode()
    places = {card: sha256(prefix + code).digest() for card, code in _CODES.items()}
    return sorted(DECK, key=places.__getitem__)
