"""Encodes one side's thinking times in a match as a small histogram.

The histogram is a string of byte pairs, each a bucket and a count, so histograms are merged by joining them.
There are eight buckets for each doubling of the time, which puts a percentile within 5% of the truth.
"""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from math import log2

BUCKETS = 256
_PER_DOUBLING = 8


@lru_cache(maxsize=2**13)
def _bucket(microseconds: int) -> int:
    return min(round(log2(microseconds or 1) * _PER_DOUBLING), BUCKETS - 1)


def bucket_microseconds(bucket: int) -> float:
    return float(2 ** (bucket / _PER_DOUBLING))


def histogram(microseconds: Iterable[int]) -> bytes:
    pairs: list[int] = []
    for bucket, count in Counter(map(_bucket, microseconds)).items():
        full, rest = divmod(count, 255)
        pairs += (bucket, 255) * full + (bucket, rest)
    return bytes(pairs)
