from random import Random

import pytest

from brisca.tournament.forecast import Forecast

dice = Random(1)
# Each has the second at which every match ends, and its bots.
RUNS = {
    "steady": [(0.1 * n, (0, 1)) for n in range(1, 9000)],
    "two early matches, and then waves": [(1, (0, 1)), (1.1, (0, 1))]
    + [(dice.gauss(wave, 6) % 64, (n % 64, n // 64 % 64)) for wave in (32, 54) for n in range(2000)],
    "jobs": [(2.5 * (n // 480 + 1), (0, 1)) for n in range(20_000)],
    "slow matches, sixteen at once": [
        (80 * wave + dice.uniform(60, 100), (0, 1)) for wave in range(40) for _ in range(16)
    ],
    "the quick bots first": [(0.01 * n, (0, 1)) for n in range(1, 1000)]
    + [(10 + 0.5 * n, (n % 8, 7 - n % 8)) for n in range(9000)],
}


@pytest.mark.parametrize("name", RUNS)
def test_an_estimate_comes_before_the_end_and_is_good_to_a_factor_of_two(name):
    matches = sorted(RUNS[name])
    forecast, end, errors = Forecast(len({bot for _, bots in matches for bot in bots})), matches[-1][0], []
    for done, (now, bots) in enumerate(matches, 1):
        forecast.add(now, [bots])
        last_of_its_commit = done == len(matches) or matches[done][0] > now
        if last_of_its_commit and (left := forecast.seconds_for(len(matches) - done)) and now < 0.9 * end:
            errors.append(left / (end - now))
    assert errors or "waves" in name
    assert all(0.5 <= error <= 2 for error in errors), (min(errors), max(errors))
