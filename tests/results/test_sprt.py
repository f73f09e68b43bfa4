import math

import pytest

from brisca.stats.sprt import Sprt, expected_score
from tests.results.simulation import sequential_tests


def test_the_llr_is_the_one_that_fastchess_publishes():
    assert Sprt(0.5, 2.5).llr([223, 9863, 21279, 10037, 246]) == pytest.approx(-3.07, abs=0.005)


def test_with_two_outcomes_the_llr_is_walds():
    p0, p1 = expected_score(-5), expected_score(30)
    wald = 70 * math.log(p1 / p0) + 40 * math.log((1 - p1) / (1 - p0))
    assert Sprt(-5, 30).llr([40, 70]) == pytest.approx(wald)


def test_alpha_sets_the_upper_bound_and_beta_the_lower():
    assert Sprt(0, 10).bounds == pytest.approx((-2.94, 2.94), abs=0.005)
    strict = Sprt(0, 10, alpha=0.01, beta=0.2)
    assert [strict.verdict(llr) for llr in (-1.61, -1.59, 4.37, 4.39)] == [
        "H0",
        "undecided",
        "undecided",
        "H1",
    ]


@pytest.mark.parametrize(
    ("pairs", "verdict"),
    [
        ([0, 0, 0], "undecided"),
        ([0, 0, 5], "undecided"),
        ([0, 0, 1_000_000], "H1"),
        ([1_000_000, 0, 0], "H0"),
        ([0, 5, 0], "undecided"),
        ([0, 1_000_000, 0], "H0"),
    ],
)
def test_one_sided_results_give_a_finite_llr_and_the_right_verdict(pairs, verdict):
    test = Sprt(0, 10)
    assert math.isfinite(test.llr(pairs))
    assert test.verdict(test.llr(pairs)) == verdict


@pytest.mark.parametrize(
    ("elo1", "luck"),
    [(50, 0.6), pytest.param(50, 0, marks=pytest.mark.slow), pytest.param(15, 0.6, marks=pytest.mark.slow)],
)
def test_both_error_rates_are_at_most_six_and_a_half_in_100(elo1, luck):
    test = Sprt(0, elo1)
    assert 0.02 < sequential_tests(test, 0, luck, runs=2000)[0] <= 0.065
    assert 0.02 < 1 - sequential_tests(test, elo1, luck, runs=2000)[0] <= 0.065
