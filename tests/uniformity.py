"""The test that every sampler of hidden cards must pass."""


def assert_uniform(counts, outcomes):
    """Chi-squared, within four standard deviations of its mean."""
    assert len(counts) == outcomes
    expected, freedom = sum(counts.values()) / outcomes, outcomes - 1
    statistic = sum((count - expected) ** 2 / expected for count in counts.values())
    assert abs(statistic - freedom) < 4 * (2 * freedom) ** 0.5
