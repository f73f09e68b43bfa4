import math
import random
from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brisca.stats.ratings import ELO_PER_LOGIT, Ratings
from tests.results.simulation import coverage


def singles(won, lost):
    return Counter({(1, 0): won, (0, 1): lost})


def duplicates(lost_both, split, won_both):
    return Counter({(0, 2): lost_both, (1, 1): split, (2, 0): won_both})


def width(rating):
    return rating.high - rating.low


def test_without_the_prior_the_fit_is_that_of_choixs_published_case():
    pairings = {("0", "1"): singles(2, 0), ("1", "2"): singles(1, 0), ("2", "0"): singles(1, 0)}
    ratings = Ratings(pairings, prior=0)
    assert [ratings[name].elo for name in "012"] == pytest.approx([72.90, -72.90, 0], abs=0.005)


@pytest.mark.parametrize("seed", range(10))
def test_without_the_prior_the_fit_agrees_with_choix_on_a_random_tournament(seed):
    import choix

    rng = random.Random(seed)
    bots = rng.randint(2, 12)
    pairings, matches = {}, []
    for first, second in combinations(range(bots), 2):
        if second == first + 1 or rng.random() < 0.6:
            lost, split, won = rng.randint(0, 9), rng.randint(1, 9), rng.randint(0, 30)
            pairings[str(first), str(second)] = duplicates(lost, split, won)
            matches += [(first, second)] * (2 * won + split) + [(second, first)] * (2 * lost + split)
    theirs = choix.ilsr_pairwise(bots, matches, tol=1e-12, max_iter=1000) * ELO_PER_LOGIT
    ours = Ratings(pairings, prior=0)
    assert [ours[str(bot)].elo for bot in range(bots)] == pytest.approx(theirs, abs=1e-6)


@pytest.mark.parametrize("luck", [None, 0.6, 0.95, -0.5], ids=["independent", "duplicate", "split", "alike"])
@pytest.mark.parametrize(("bots", "runs"), [(2, 1000), (6, 300)])
def test_intervals_cover_the_true_rating_93_to_97_times_in_100(bots, runs, luck):
    assert 0.93 <= coverage(bots, luck, runs) <= 0.97


def test_split_deals_narrow_the_interval_of_the_same_score():
    mostly_split = Ratings({("a", "b"): duplicates(10, 160, 30)})["a"]
    independent = Ratings({("a", "b"): singles(220, 180)})["a"]
    assert mostly_split.elo == pytest.approx(independent.elo)
    assert width(mostly_split) < 0.7 * width(independent)


def test_a_clean_sweep_is_finite_and_labelled_and_grows_surer_with_length():
    short, long = (Ratings({("a", "b"): duplicates(0, 0, deals)}) for deals in (1, 50))
    assert long["a"].elo == pytest.approx(ELO_PER_LOGIT * math.log(100.5 / 0.5) / 2)
    assert long["a"].labels == ("approximate", "won_all")
    assert long["b"].labels == ("approximate", "lost_all")
    assert short["a"].low < 0 < long["a"].low
    assert short.likelihood_stronger("a", "b") < 0.9 < 0.999 < long.likelihood_stronger("a", "b")


def test_identical_bots_are_level_but_not_certainly_so():
    ratings = Ratings({("a", "b"): duplicates(0, 50, 0)})
    assert (ratings["a"].elo, ratings.likelihood_stronger("a", "b")) == (0, 0.5)
    assert ratings["a"].labels == ("approximate", "all_split")
    # By the rule of three, 3 deals in 50 may yet go one way: a lead of 21 Elo.
    assert 15 < 2 * ratings["a"].high < 25


def test_a_bot_with_no_matches_is_unrated():
    ratings = Ratings({("a", "b"): singles(3, 2), ("a", "c"): singles(0, 0)})
    assert (ratings["c"].elo, ratings["c"].labels) == (None, ("unrated",))
    assert ratings.likelihood_stronger("a", "c") is None
    assert Ratings({})["a"].elo is None


def test_groups_that_never_met_are_rated_apart_and_not_compared():
    ratings = Ratings({("a", "c"): singles(60, 40), ("b", "d"): singles(90, 10)})
    alone = Ratings({("a", "c"): singles(60, 40)})["a"]
    assert (ratings["a"].elo, ratings["a"].high) == pytest.approx((alone.elo, alone.high))
    assert [ratings[name].group for name in "abcd"] == [1, 2, 1, 2]
    assert (ratings["a"].labels, alone.labels) == (("disconnected",), ())
    assert ratings.likelihood_stronger("a", "b") is None


def test_few_deals_make_an_interval_approximate():
    assert Ratings({("a", "b"): singles(15, 14)})["a"].labels == ("approximate",)
    assert Ratings({("a", "b"): singles(15, 15)})["a"].labels == ()


def test_a_divide_that_only_the_prior_spans_makes_both_sides_approximate():
    even, sweep = singles(50, 50), singles(100, 0)
    ratings = Ratings({("a", "b"): even, ("c", "d"): even, ("a", "c"): sweep, ("b", "d"): sweep})
    assert {ratings[name].labels for name in "abcd"} == {("approximate",)}


def test_a_long_chain_of_sweeps_is_fitted():
    ratings = Ratings({(f"{bot:02}", f"{bot + 1:02}"): singles(100_000, 0) for bot in range(59)})
    assert ratings.gap("30", "31")[0] == pytest.approx(ELO_PER_LOGIT * math.log(100_000.25 / 0.25))


NUMBERS = st.sampled_from([0, 0, 1, 2, 50, 100_000])


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.dictionaries(
        st.sampled_from(list(combinations("abcdef", 2))),
        st.builds(singles, NUMBERS, NUMBERS) | st.builds(duplicates, NUMBERS, NUMBERS, NUMBERS),
    )
)
def test_any_results_give_finite_ratings_with_mean_zero_whatever_their_order(pairings):
    ratings = Ratings(pairings)
    mirrored = Ratings(
        {
            (second, first): Counter({score[::-1]: number for score, number in deals.items()})
            for (first, second), deals in reversed(pairings.items())
        }
    )
    rated = [ratings[name] for name in "abcdef" if ratings[name].elo is not None]
    assert all(-20_000 < rating.low < rating.elo < rating.high < 20_000 for rating in rated)
    assert sum(rating.elo for rating in rated) == pytest.approx(0, abs=1e-3)
    assert [ratings[name] for name in "abcdef"] == [mirrored[name] for name in "abcdef"]
