import subprocess
import sys
from pathlib import Path

import pytest
import typer

from brisca.cli.options import with_settings
from brisca.config.settings import Settings
from brisca.errors import UsageError

EVERY_FLAG = (
    "--name cup --schedule gauntlet --matches 7 --seed 007 --deals independent --cpus 2 --concurrency 3 "
    "--matches-at-once 2 --players 4 --rounds-to-win 1 --no-exchange --black-hand --move-time none "
    "--third-place --swiss-rounds 3 --bank 2m --lag 250ms --startup-time 5 --join-time 1h --strikes 1 "
    "--bench-after 0 --sandbox --seeding listed"
)


def call(line, **choice):
    def command(bot: str, *, overrides, out: str = "runs"):
        return bot, out, overrides

    app = typer.Typer()
    app.command()(with_settings(**choice)(command))
    return app(line.split(), standalone_mode=False)


def test_a_flag_that_is_left_out_overrides_nothing():
    assert call("ana --out here --exchange") == ("ana", "here", {"rules": {"exchange": True}})


def test_every_setting_has_a_documented_flag():
    overrides = call(f"ana {EVERY_FLAG}")[2]
    assert overrides == Settings.model_validate(overrides).model_dump(exclude={"stage", "registries"})
    assert overrides["clock"] == {"move": None, "bank": 120, "lag": 0.25, "startup": 5, "join": 3600}
    assert (overrides["seed"], overrides["faults"]) == ("007", {"strikes": 1, "bench_after": 0})
    manual = (Path(__file__).parents[2] / "docs/tournament-file.md").read_text("utf-8")
    assert [flag for flag in EVERY_FLAG.split() if flag[0] == "-" and f"`{flag}`" not in manual] == []


@pytest.mark.parametrize(
    ("flags", "message"),
    [("--move-time fast", '^--move-time is "fast"'), ("--move-time 0 --bank 0", "^--move-time and --bank: ")],
)
def test_an_error_names_the_flag(flags, message):
    with pytest.raises(UsageError, match=message):
        call(f"ana {flags}")


@pytest.mark.parametrize("choice", [{"without": ["--exchange"]}, {"only": ["--matches"]}])
def test_a_command_can_leave_flags_out(choice):
    assert call("ana --matches 2", **choice)[2] == {"matches": 2}
    with pytest.raises(Exception, match="No such option"):
        call("ana --no-exchange", **choice)


def test_the_flags_load_nothing_heavy():
    code = "import sys, brisca.cli.options; print('pydantic' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
