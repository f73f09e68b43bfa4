import pytest

from brisca.errors import UsageError
from brisca.tournament.plan import load_plan
from tests.launch.support import write

BOTS = '\n[[bot]]\nrun = "house:random"' * 4
REFERENCE = '\n[[bot]]\nrun = "house:greedy"\nreference = true'


def load(tmp_path, text, **flags):
    return load_plan([str(write(tmp_path / "cup.toml", text.replace("; ", "\n") + BOTS))], flags).settings


def test_a_stage_takes_the_files_settings_and_a_flag_outranks_both(tmp_path):
    text = "matches = 6; rules.players = 4; clock.bank = 1; [[stage]]; "
    text += "[[stage]]; matches = 3; rules.exchange = false; clock.move = 2"
    first, second = load(tmp_path, text).stage
    assert (first.name, first.matches, first.rules.exchange, first.clock.move) == ("stage 1", 6, True, 1)
    assert (second.matches, second.rules.players, second.rules.exchange) == (4, 4, False)
    assert (second.clock.move, second.clock.bank) == (2, 1)
    flagged = load(tmp_path, text, matches=8, clock={"move": 5}, name="x").stage
    assert [(one.name, one.matches, one.clock.move, one.clock.bank) for one in flagged] == [
        ("stage 1", 8, 5, 1),
        ("stage 2", 8, 5, 1),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[stage]]; advance = 5; [[stage]]", "advance is 5, but it has 4 bots"),
        (f"[[stage]]; advance = 5; [[stage]]{REFERENCE}", "advance is 5, but it has 4 bots"),
        (
            "[[stage]]; advance = 2; [[stage]]; advance = 3; [[stage]]",
            '"stage 2" cannot be played. advance is 3',
        ),
        ("[[stage]]; advance = 2", "It is the last"),
        ("[[stage]]; name = 'a'; [[stage]]; name = 'A'", "An earlier stage has that name"),
        ("[[stage]]; [[stage]]; schedule = 'gauntlet'", "A gauntlet needs a reference"),
        (f"[[stage]]; schedule = 'swiss'{REFERENCE}", "references play only in a gauntlet"),
        (
            "[[stage]]; advance = 3; [[stage]]; schedule = 'swiss'; swiss_rounds = 2",
            "3 bots can play at most 1",
        ),
        ("schedule = 'swiss'; swiss_rounds = 3", "4 bots can play at most 2"),
        ("[[stage]]; third_place = true", 'third_place is for the schedule "knockout"'),
        ("third_place = true", 'third_place is for the schedule "knockout"'),
        ("[[stage]]; clock.startup = 1", "set clock.startup at the top"),
        ("[[stage]]; name = 'a'; seed = 1", 'seed of stage "a" is not a known key. It belongs at the top'),
        ("[[stage]]; rules.player = 4", 'rules.player of stage 1 is not a known key. Did you mean "players"'),
        ("advance = 2", r"It belongs under a \[\[stage\]\]"),
        ("[stage]; name = 'a'", r"each must begin with \[\[stage\]\]"),
        ("[[stage]]; " * 17, "at most 16 stages"),
    ],
)
def test_a_stage_that_cannot_be_played_is_refused(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        load(tmp_path, text)
