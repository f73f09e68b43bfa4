"""Protobuf's encoding of a whole number: seven bits to a byte, the lowest first."""

from functools import lru_cache

_SMALL = 1024
VARINTS = [bytes([n]) if n < 128 else bytes([n & 127 | 128, n >> 7]) for n in range(_SMALL)]
"""The precomputed varint bytes of each small number, indexed by the number.

The table is large enough to cover the length in bytes of any encoded turn.
"""
_SEVEN_BITS_AND_MORE = [bytes([n | 128]) for n in range(128)]


def varint(number: int) -> bytes:
    if number < _SMALL:
        return VARINTS[number]
    rest = number >> 7
    return _SEVEN_BITS_AND_MORE[number & 127] + (VARINTS[rest] if rest < _SMALL else _rest(rest))


# The rest is cached, because successive turn ids share all but their lowest seven bits.
_rest = lru_cache(maxsize=256)(varint)
