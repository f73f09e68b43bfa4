import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brisca.config.settings import Settings, settings_from
from brisca.errors import UsageError
from brisca.rules import Rules


def test_the_defaults_are_the_documented_ones():
    assert settings_from({}).model_dump(exclude={"name"}) == {
        "schedule": "round-robin",
        "matches": 100,
        "third_place": False,
        "swiss_rounds": None,
        "stage": (),
        "deals": "auto",
        "seed": None,
        "concurrency": None,
        "cpus": 1,
        "matches_at_once": None,
        "sandbox": False,
        "registries": None,
        "seeding": "draw",
        "rules": {"players": 2, "rounds_to_win": 3, "exchange": True, "black_hand": False},
        "clock": {"move": 1, "bank": 10, "lag": 0.3, "startup": 30, "join": 300},
        "faults": {"strikes": 0, "bench_after": 5},
    }


@pytest.mark.parametrize("move", ["none", "1ms", "1d", 0])
def test_settings_survive_storage(move):
    chosen = settings_from({"seed": 7, "rules": {"players": "4"}, "clock": {"move": move, "join": "30d"}})
    assert Settings.model_validate(json.loads(json.dumps(chosen.model_dump(mode="json")))) == chosen
    assert (chosen.seed, chosen.rules.to_rules()) == ("7", Rules(players=4))
    assert chosen.clock.join * 1000 < 2**32


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"matches": 10_000_001}, "matches is 10000001, but it must be a whole number from 1 to 10000000"),
        ({"matches": True}, "matches is true"),
        ({"matches": "1.000"}, "digits alone"),
        ({"matches_at_once": 1025}, "from 1 to 1024"),
        ({"rules": {"players": 3}}, "rules.players is 3, but it must be 2 or 4"),
        ({"clock": {"move": "1,5s"}}, "must be a time"),
        ({"clock": {"move": float("nan")}}, "must be a time"),
        ({"clock": {"bank": -1}}, "must be a time"),
        ({"clock": {"bank": "50d"}}, "from 0 ms to 24 h"),
        ({"clock": {"move": "0.1ms"}}, "whole milliseconds"),
        ({"clock": {"move": 0, "bank": 0}}, "every move is late"),
        ({"clock": "1s"}, r"begins with \[clock\]"),
        ({"seed": ""}, "leave it out"),
        ({"matches": 0, "deals": "twice"}, "2 mistakes"),
    ],
)
def test_a_wrong_value_is_named_with_its_limits(values, message):
    with pytest.raises(UsageError, match=message):
        settings_from(values)


KEYS = st.sampled_from([*Settings.model_fields, "move", "bank", "players", "strikes", "x"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("019.,_ smd\0\ud800²", max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=3,
)


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_input_is_refused_plainly_or_can_be_stored(values):
    try:
        chosen = settings_from(values)
    except UsageError as error:
        assert all(line.isprintable() for line in str(error).split("\n"))
    else:
        assert Settings.model_validate_json(chosen.model_dump_json()) == chosen
