import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from brisca.wire.game import action_to_message
from brisca.wire.json import to_dict
from brisca.wire.turns import turn_to_message
from brisca_bot import Turn
from brisca_bot.house import greedy
from brisca_bot.program import Exited
from brisca_bot.stdio import bridge
from tests.client.scripted import WAIT, in_background
from tests.e2e.support import wait_for
from tests.rules.playing import turn_messages, worked_views

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the programs are shell scripts")


@pytest.fixture
def connect(referee):
    bots = []

    def connect(*command):
        bots.append(in_background(bridge, list(map(str, command))))
        return referee.accept().welcome()

    yield connect
    referee.latest.end()
    assert bots[0].result(WAIT) is None


def oddly(action):
    """A program that does this for match `odd`, and otherwise answers turn N with index N % 3."""
    return f"""while read -r line; do case $line in
        *'"odd"'*) {action};;
        *) id=${{line#*:}}; echo $((${{id%%,*}} % 3));;
    esac; done"""


def odd_turn(move_ms=None):
    [turn] = turn_messages(1, "odd")
    if move_ms:
        turn.clock.move_ms = move_ms
    return turn


def assert_in_step(replies, turns):
    assert [(each.error, each.action) for each in replies] == [
        ("", turn.legal_actions[turn.id % 3]) for turn in turns
    ]


@pytest.mark.parametrize(
    ("action", "note"),
    [
        ("echo 1", ""),
        (r"printf ' 1\r\n'", ""),
        (r"printf '\357\273\2771\n'", ""),
        ("""echo '{"kind": "ACTION_KIND_PLAY", "card": "CARD", "note": "año"}'""", "año"),
        ("""printf '{"kind": 1, '; sleep 0.01; echo '"card": CODE, "note": 0.5}'""", "0.5"),
    ],
)
def test_each_form_of_answer_is_understood(connect, action, note):
    turn = odd_turn()
    second = turn.legal_actions[1]
    action = action.replace("CARD", to_dict(second)["card"]).replace("CODE", str(second.card))
    [reply] = connect("sh", "-c", oddly(action)).ask(turn)
    assert (reply.error, reply.action, reply.note) == ("", second, note)


def test_the_program_reads_the_turn_as_one_line_of_json(connect, tmp_path):
    turn = turn_messages(40, "a long name " * 500)[-1]
    connect("sh", "-c", 'head -n 1 > "$0"; echo 0; cat', tmp_path / "line").ask(turn)
    assert json.loads((tmp_path / "line").read_text()) == to_dict(turn)


@pytest.mark.parametrize(
    ("action", "move_ms", "message"),
    [
        ("echo thinking; sleep 9; echo 0", None, "printed 'thinking', which is neither an index nor"),
        (r"printf 'thinking\n0\n'", None, r"more than one line, 'thinking\n0'"),
        ("echo; sleep 9", None, "printed an empty line"),
        ("echo 3", None, "legal_actions runs from 0 to 2"),
        ("echo -1", None, "legal_actions runs from 0 to 2"),
        ("echo true", None, "neither an index nor"),
        ("""echo '{"kind": "PLAY", "card": "7o"}'""", None, 'such as {"kind":"ACTION_KIND_PLAY","card"'),
        ("""echo '{"kind": [], "card": {}}'""", None, "which is not an action"),
        (r"printf '\377\033[2J\n'", None, r"'�\x1b[2J'"),
        (r"yes | tr -d '\n'", None, "an endless line"),
        ("exec >&-; sleep 9", None, "closed its standard output"),
        ("sleep 9; echo 0", 1000, "flush standard output"),
        ("""printf '{"kind":'""", 1000, """wrote '{"kind":', but never finished the line"""),
        (r"printf '0\r'", 1000, "a carriage return alone"),
    ],
)
def test_a_mistake_is_named_and_costs_only_its_own_turn(connect, action, move_ms, message):
    turns = turn_messages(6)
    call = connect("sh", "-c", oddly(action))
    replies = call.ask(*turns[:3], odd_turn(move_ms), *turns[3:])
    assert message in replies.pop(3).error
    assert_in_step(replies, turns)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells when a pipe has been read")
def test_a_stray_number_followed_by_thought_shifts_no_answer(connect):
    turns = turn_messages(6)
    replies = connect("sh", "-c", oddly("echo 0; sleep 0.2; echo 2")).ask(odd_turn(), *turns)
    assert any("standard output is for answers alone" in reply.error for reply in replies[:2])
    assert not replies[1].HasField("action") or replies[0].error
    assert_in_step(replies[2:], turns[1:])


def test_a_banner_is_named(connect):
    [reply] = connect("sh", "-c", "echo Welcome; cat > /dev/null").ask(odd_turn())
    assert "printed 'Welcome'" in reply.error


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells when a pipe has been read")
def test_hello_waits_until_the_program_has_started(connect, tmp_path):
    connect("sh", "-c", 'sleep 0.3; touch "$0"; cat', tmp_path / "started")
    assert (tmp_path / "started").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="children are found through /proc")
def test_a_hung_program_is_ended_with_its_children(connect, tmp_path):
    action = 'sleep 600 & echo $! > "$0"; echo oops; wait'
    connect("sh", "-c", oddly(action), tmp_path / "pid").ask(odd_turn())
    pid = int((tmp_path / "pid").read_text())

    def has_ended():
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert wait_for(has_ended)


@pytest.mark.parametrize(("action", "status"), [("exit 7", 7), ("kill -9 $$", 137), ("sleep 2 & exit 3", 3)])
def test_the_bridge_ends_with_the_programs_status(referee, action, status):
    bot = in_background(bridge, ["sh", "-c", oddly(action)])
    referee.accept().welcome(turns=[*turn_messages(1), odd_turn()])
    assert bot.exception(WAIT).exit_status == status


def test_a_program_that_cannot_start_says_no_hello(referee, python):
    missing = python("-m", "brisca_bot", "stdio", "--", "./absent")
    assert (missing.communicate()[1], missing.returncode) == (
        "brisca-bot: cannot start ./absent: No such file or directory\n",
        2,
    )
    with pytest.raises(Exited, match="exited with status 4"):
        bridge(["sh", "-c", "echo no weights; exit 4"])
    assert referee.calls.empty()


def need(program):
    if not shutil.which(program) and os.environ.get("CI") != "true":
        pytest.skip(f"{program} is not installed")


@pytest.mark.parametrize("example", ["jq-bot", "c-bot"])
def test_the_examples_play_as_greedy_does(referee, example, tmp_path):
    if example == "c-bot":
        need("cc")
        command = [str(tmp_path / "bot")]
        strict = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
        subprocess.run(["cc", *strict, "-o", *command, EXAMPLES / example / "bot.c"], check=True)
    else:
        need("jq")
        command = ["sh", str(EXAMPLES / example / "bot.sh")]
    many = worked_views()
    special = [view for view in many if len(view.legal_actions) > len(view.hand)]
    assert {view.legal_actions[-1].kind for view in special} == {2, 3}
    turns = [turn_to_message(view, "m", 0) for view in many[::3] + special]
    bot = in_background(bridge, command)
    call = referee.accept().welcome()
    assert [each.action for each in call.ask(*turns)] == [
        action_to_message(greedy.choose(Turn(turn))) for turn in turns
    ]
    call.end()
    bot.result(WAIT)
