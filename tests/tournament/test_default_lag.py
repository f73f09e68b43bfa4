"""A remote bot gets 300 ms for the network by default. Launched bots and stored tournaments do not."""

import pytest

from brisca.config.options import Options
from brisca.config.settings import Settings, settings_from
from brisca.config.spec import BotSpec
from brisca.grading.enrolment import enrol
from brisca.match.settings import MatchSettings
from brisca.records.folder import Folder
from brisca.tournament.create import create_database
from tests.referee.harness import Bench, in_loop


@pytest.mark.parametrize(("launched", "limit"), [(False, 1.3), (True, 1.0)])
@in_loop
def test_only_a_remote_bot_gets_the_default_lag(launched, limit):
    bench = Bench(lag=MatchSettings.of(Settings()).lag)
    bench.start(bench.connect(launched=launched))
    bench.wait(limit - 0.02)
    assert not bench.faults
    bench.wait(0.04)
    assert len(bench.faults) == 1


def test_a_class_stored_with_no_lag_keeps_that_and_can_be_graded_again(tmp_path):
    bots = [BotSpec("ana", "house", ("greedy",)), BotSpec("random", "house", ("random",), reference=True)]
    course, folder = {"schedule": "gauntlet"}, Folder(tmp_path)
    create_database(folder, settings_from({**course, "clock": {"lag": 0}}), bots, Options(), {})
    with folder.open(write=True) as store:
        enrol(store, folder, settings_from(course), bots)
        assert store.tournament().settings.clock.lag == 0
