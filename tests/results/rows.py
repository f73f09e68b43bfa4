"""Tournaments whose results are dictated. The rows have no replays."""

from collections import Counter

from brisca.records.packing import PackedMatch, Result
from brisca.results.summary import summarise
from brisca.v1.match_pb2 import MATCH_ENDING_PLAYED
from tests.records.sample import make_folder


def result(
    bot0, bot1, winning_side, *, deal=1, leg=0, ending=MATCH_ENDING_PLAYED, rounds=(0, 0), points=(0, 0)
):
    pairing = sorted((bot0, bot1))
    unused = (0, b"", b"", b"", b"", 0, 0, b"digest")
    return Result(1, *pairing, deal, leg, bot0, bot1, ending, winning_side, *rounds, *points, *unused)


def summary_after(path, bots, results, **settings):
    """Each of `results` is a winner, a loser, and optionally more arguments of `result`."""
    folder = make_folder(path, bots, duplicate=False, stored=0, **settings)
    deals = Counter()
    with folder.open(write=True) as store, store.transaction():
        for winner, loser, *more in results:
            deals[pairing := frozenset((winner, loser))] += 1
            numbers = (bots.index(winner) + 1, bots.index(loser) + 1)
            row = result(*numbers, 0, deal=deals[pairing], **dict(*more))
            store.add_matches([PackedMatch(row, b"")])
        return summarise(store, store.tournament(), running=False)
