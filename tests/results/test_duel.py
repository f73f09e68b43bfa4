import json

import pytest

from brisca.config.options import DuelOptions
from brisca.results.duel import Duel, pair_number
from brisca.stats.lead import estimate
from brisca.v1.match_pb2 import MATCH_ENDING_FORFEIT, MATCH_ENDING_VOID, MATCH_ENDING_WALKOVER
from tests.results.rows import result


def duel_at(pairs, sprt=None):
    duel = Duel("new", "old", DuelOptions(sprt))
    duel.pairs = pairs
    return duel


@pytest.mark.parametrize(
    ("counts", "elo", "margin", "los"),
    [([332, 433, 498, 333, 334], -8.64, 10.33, 0.0505), ([96, 111, 136], 40.70, 30.43, 0.9960)],
)
def test_elo_interval_and_los_are_those_that_fastchess_publishes(counts, elo, margin, los):
    found = estimate(counts)
    assert (found.elo, (found.high - found.low) / 2) == pytest.approx((elo, margin), abs=0.011)
    assert found.los == pytest.approx(los, abs=0.0001)


def test_pairs_and_points_are_counted_from_news_side_on_either_seat():
    duel = duel_at([0, 0, 0])
    duel.add(
        [result(1, 2, 0, rounds=(1, 0), points=(70, 50)), result(2, 1, 1, rounds=(1, 2), points=(170, 190))]
    )
    duel.add([result(1, 2, 0), result(2, 1, 0, ending=MATCH_ENDING_FORFEIT)])
    assert (duel.pairs, duel.points_per_round) == ([0, 1, 1], 10)


def test_a_pair_with_a_walkover_or_a_void_or_missing_match_counts_nowhere():
    duel = duel_at([0, 0, 0], [0, 10])
    won = result(1, 2, 0, rounds=(1, 0), points=(70, 50))
    duel.add([won, result(2, 1, 1, ending=MATCH_ENDING_WALKOVER)])
    duel.add([won, result(2, 1, None, ending=MATCH_ENDING_VOID)])
    duel.add([won])
    assert (duel.pairs, duel.points_per_round, duel.llr, duel.to_json()["elo"]) == ([0, 0, 0], None, 0, None)
    assert "no pair of matches was played" in duel.sentence()


def test_independent_deals_pair_up_in_order():
    assert [pair_number(result(1, 2, 0, deal=deal)) for deal in (1, 2, 3, 4)] == [1, 1, 2, 2]
    assert [pair_number(result(1, 2, 0, deal=3, leg=leg)) for leg in (1, 2)] == [3, 3]


@pytest.mark.parametrize(
    "pairs", [[0, 0, 1], [0, 1, 0], [0, 50, 0], [0, 0, 50], [50, 0, 0], [1, 0, 4], [0, 9, 1]]
)
def test_few_or_one_sided_pairs_give_a_finite_interval_marked_approximate(pairs):
    fields = json.loads(json.dumps(duel_at(pairs).to_json(), allow_nan=False))
    assert fields["elo_low"] < fields["elo"] < fields["elo_high"]
    assert 0 < fields["los"] < 1
    assert fields["approximate"]


@pytest.mark.parametrize(
    ("pairs", "sprt", "finding"),
    [
        (
            [96, 111, 136],
            None,
            "new is stronger than old: +41 Elo (95% interval +11 to +71) after 686 matches.",
        ),
        ([136, 111, 96], None, "new is weaker than old"),
        ([0, 0, 1], None, "These matches cannot tell new from old"),
        ([100, 500, 160], [0, 20], "H1 accepted, so new is stronger than old"),
        ([500, 2000, 500], [-20, 0], "H1 accepted, so new is less than 20 Elo weaker than old"),
        ([500, 2000, 500], [0, 20], "H0 accepted, so new is not 20 Elo stronger than old"),
        ([160, 500, 100], [-20, 0], "H0 accepted, so new is weaker than old"),
        ([10, 50, 12], [0, 20], "The test needs more matches"),
    ],
)
def test_the_closing_sentence_claims_only_what_was_shown(pairs, sprt, finding):
    assert duel_at(pairs, sprt).sentence().startswith(finding)


def test_the_score_line_shows_the_bound_that_the_llr_is_heading_for():
    assert (
        duel_at([136, 111, 96], [0, 20])
        .score_line()
        .startswith("+96 =111 -136  Elo -41 (-71 to -11)  LOS 0.4%")
    )
    assert duel_at([136, 111, 96], [0, 20]).score_line().endswith("/-2.94")
