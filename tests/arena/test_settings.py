import re
from pathlib import Path

import pytest

from brisca.config.arena_settings import read_settings
from brisca.config.settings import settings_from
from brisca.errors import UsageError


def test_without_a_file_there_is_practice_but_no_league(tmp_path):
    settings = read_settings(tmp_path / "arena.toml")
    assert (settings.every, settings.practice.matches, settings.practice.per_hour) == (None, 20, 200)


def test_the_manual_shows_the_defaults(tmp_path):
    def first_toml_block(page):
        text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
        return re.search(r"```toml\n(.*?)```", text, re.DOTALL)[1]

    first_steps, defaults = first_toml_block("arena.md"), first_toml_block("arena-reference.md")
    (tmp_path / "defaults.toml").write_text(defaults)
    (tmp_path / "first.toml").write_text(first_steps)
    assert vars(read_settings(tmp_path / "defaults.toml")) == vars(read_settings(tmp_path / "arena.toml"))
    assert read_settings(tmp_path / "first.toml").every == 3600


def test_the_automatic_tournaments_take_the_keys_of_a_tournament_file(tmp_path):
    path = tmp_path / "arena.toml"
    path.write_text('every = "1h30m"\r\nmatches = 6\r\n[clock]\r\nmove = "none"\r\n', encoding="utf-16")
    settings = read_settings(path)
    assert settings.every == 5400
    assert settings.of_a_tournament() == settings_from(
        {"name": "league", "matches": 6, "clock": {"move": None}}
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('every = "hourly"', "it must be a time"),
        ("every = 0", "from 1 s"),
        ('evry = "1h"', 'Did you mean "every"'),
        ('[clock]\nevery = "1h"', "It belongs at the top"),
        ("per_hour = 3", "It belongs under [practice]"),
        ('seed = "x"', "draws a new secret"),
        ('schedule = "gauntlet"', "is a round robin"),
        ('deals = "duplicate"', "could remember the cards"),
        ('deals = "duplicate"\nsubmissions = { enabled = true, remote = true }', "could remember the cards"),
        ("submissions.deadline = 2027-03-01T18:00:00", "with its zone"),
        ("submissions.deadline = 2027-03-01", "with its zone"),
        ("submissions.deadline = 2027", "with its zone"),
        ('submissions.registries = ["https://pypi.org/simple"]', "HOST or HOST:PORT alone"),
        ('submissions.size = "1GiB"', 'to "256MiB"'),
        ('[submissions]\ninvite = "x"', "It belongs at the top"),
        ('invite = ""', "one line of 1 to 200"),
        ('[[bot]]\nrun = "bot.py"', "bot is not a known key"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, words):
    (tmp_path / "arena.toml").write_text(text)
    with pytest.raises(UsageError) as caught:
        read_settings(tmp_path / "arena.toml")
    assert words in str(caught.value)


@pytest.mark.parametrize(
    "written",
    ["2027-03-01T18:00:00Z", "2027-03-01 19:00:00+01:00", '"2027-03-01T18:00:00Z"', '"2027-03-01 18:00Z"'],
)
def test_a_deadline_may_be_written_in_any_zone_and_in_quotes(tmp_path, written):
    (tmp_path / "arena.toml").write_text(f"[submissions]\ndeadline = {written}")
    assert read_settings(tmp_path / "arena.toml").submissions.deadline.timestamp() == 1_803_924_000


def test_a_file_that_notepad_renamed_is_not_passed_over(tmp_path):
    (tmp_path / "arena.toml.txt").write_text('every = "1h"')
    with pytest.raises(UsageError, match="Rename it"):
        read_settings(tmp_path / "arena.toml")
