import pytest

from brisca.errors import UsageError
from brisca.tournament.plan import load_plan

BOTS = ["a=house:random", "b=house:random", "far=remote"]


def test_each_variable_goes_to_the_bot_that_it_names():
    event = load_plan(BOTS, {}, variables=["a:DEPTH=4", "A:EMPTY=", "b:DEPTH=x=y:z", "a:DEPTH=5"])
    assert [bot.play_env for bot in event.bots] == [{"DEPTH": "5", "EMPTY": ""}, {"DEPTH": "x=y:z"}, {}]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("DEPTH=4", "takes NAME:KEY=VALUE"),
        ("a:DEPTH", "takes NAME:KEY=VALUE"),
        ("c:DEPTH=4", "but the bots are a, b, far"),
        ("far:DEPTH=4", "far is remote"),
        ("a:BRISCA_TOKEN=x", "BRISCA_"),
        pytest.param("a:LONG=" + "x" * 9000, "at most 8192", id="long"),
    ],
)
def test_a_variable_that_cannot_be_given_is_refused(text, cause):
    with pytest.raises(UsageError, match=cause):
        load_plan(BOTS, {}, variables=[text])
