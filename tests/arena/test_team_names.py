"""Which names a new team may take."""

import pytest

from brisca.arena.team_names import new_team_names
from brisca.errors import UsageError
from brisca.house_bots import HOUSE_BOTS
from brisca.referee.requests import Refusal

REGISTERED = ["Reyes", "lara", "Los Ases", "scope", "modem", "José", "אור"]


@pytest.mark.parametrize(
    ("name", "like"),
    [
        ("R\N{CYRILLIC SMALL LETTER IE}yes", "Reyes"),
        ("r\N{CYRILLIC SMALL LETTER IE}yes", "Reyes"),
        ("Iara", "lara"),
        ("1ara", "lara"),
        ("Los  Ases", "Los Ases"),
        ("\u0455\u0441\u043e\u0440\u0435", "scope"),
        ("rnodern", "modem"),
        ("J\N{GREEK SMALL LETTER OMICRON}se\u0301", "José"),
        ("\N{HEBREW LETTER ALEF}\N{HEBREW LETTER FINAL NUN}\N{HEBREW LETTER RESH}", "אור"),
    ],
)
def test_a_name_that_looks_like_a_registered_one_is_refused(name, like):
    with pytest.raises(Refusal, match=f'looks too much like "{like}"'):
        new_team_names([name], REGISTERED)
    with pytest.raises(Refusal, match="looks too much like"):
        new_team_names([name, like], [])


@pytest.mark.parametrize(
    "name",
    ["Re\u200byes", "\u200b", "a\u200db", "a\u200cb", "a\u00adb", "\u3164", "\u2800", "a\ufe0f", "a\u2060"],
)
def test_a_name_with_an_invisible_character_is_refused(name):
    with pytest.raises(UsageError, match=r"invisible character, U\+[0-9A-F]{4}"):
        new_team_names([name], [])


@pytest.mark.parametrize("name", [*HOUSE_BOTS, "Master", "rnaster", "house:mine", "h\u043euse:expert"])
def test_the_house_bots_names_are_kept(name):
    with pytest.raises(Refusal, match="reserved for a house bot"):
        new_team_names([name], [])


def test_names_in_any_script_are_welcome():
    names = [
        "Jose",
        "Reyes 2",
        "李 明",
        "Короли",
        "Ομάδα",
        "ملوك",
        "टीम",
        "ทีม",
        "팀",
        "チーム",
        "team1",
        "team2",
    ]
    with_joiners = ["\u0645\u06cc\u200c\u0631\u0648\u0645", "\u0dc1\u0dca\u200d\u0dbb\u0dd3"]
    emoji = ["\u2764\ufe0f", "\U0001f469\U0001f3fd\u200d\U0001f4bb", "1\ufe0f\u20e3"]
    assert new_team_names(names + with_joiners + emoji, REGISTERED) == names + with_joiners + emoji
