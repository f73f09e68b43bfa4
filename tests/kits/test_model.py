"""Each gRPC kit's game model, hooks, notes and search example."""

import contextlib
import json
import os
import re
import subprocess
from collections import Counter
from pathlib import Path
from random import Random

import pytest
from grpc import StatusCode

from brisca.new_bot import TEMPLATES
from brisca.rules import DECK, Action, Card, Round, Rules
from brisca.rules.actions import ACTIONS
from brisca.v1.referee_pb2 import Turn
from brisca.wire.turns import turn_to_message
from brisca_bot import search
from brisca_bot.testing import make_turn
from tests.e2e.support import BRISCA, brisca, replays, rows
from tests.kit.positions import random_play, view_to_move
from tests.kits.conftest import EXAMPLES
from tests.kits.probe import PROBES, build_from, described, running, shown
from tests.kits.projects import GRPC_KITS, LANGUAGES
from tests.kits.wayward import turn
from tests.rules.playing import EVERY_RULE_SET, WORKED_ROUNDS, worked_views
from tests.uniformity import assert_uniform

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("kits"), pytest.mark.timeout(900)]


@pytest.fixture(scope="module", params=GRPC_KITS)
def probe(request, project):
    starter = project(request.param)
    return build_from(PROBES, request.param, starter, starter.with_name(f"probe-{request.param}"))


def test_the_worked_rounds_replay_exactly_and_each_illegal_move_is_refused(probe):
    turns, expected = [], []
    for case in WORKED_ROUNDS:
        deck = list(map(Card.parse, case["deck"].split()))
        position, tried = Round(Rules(**case["rules"]), deck, case["dealer"]), []
        trumps = [Card.of(position.trump, number) for number in (2, 7)]
        doubtful = [*map(Action.exchange, trumps), *map(Action.play, trumps), ACTIONS[-1]]
        for step in [*case["steps"], ">"]:
            offered, taken = (
                list(map(Action.parse, part.split())) for part in step.split(":")[-1].split(">")
            )
            assert offered == position.legal_actions()
            for action in doubtful:
                if action not in offered:
                    tried.append(action)
                    expected += [described(position), []]
            expected.append(described(position))
            for action in taken:
                tried.append(action)
                position.apply(action)
        assert expected[-1][0][1:4] == [*case["result"]["points"], case["result"]["winning_side"]]
        observation = {"rules": case["rules"], "hand": deck, "dealer": case["dealer"]}
        actions = [action._asdict() for action in tried]
        turns.append(Turn(match_id="deal", observation=observation, legal_actions=actions))
    assert shown(probe, turns) == expected


def test_a_sample_is_a_whole_deck_with_every_known_card_in_place(probe):
    views = worked_views() + [
        view_to_move(match) for rules in EVERY_RULE_SET for match in random_play(rules, 3)
    ]
    lines = shown(probe, [turn_to_message(view, "sample", 1) for view in views])
    for view, (*known, unseen), sample in zip(views, lines[::2], lines[1::2], strict=True):
        assert (tuple(map(tuple, known)), tuple(unseen)) == (search.known(view), search.unseen(view))
        ours = described(search.sample(view, Random(0)))
        assert sample[:3] == ours[:3] and list(map(len, sample)) == list(map(len, ours))
        assert sample[3][:1] == ours[3][:1]
        assert all(
            set(cards) <= set(hand) and hand == sorted(hand)
            for cards, hand in zip(known, sample[4:], strict=True)
        )
        piles = [*sample[2:], *(trick.cards for trick in view.tricks)]
        assert sorted(card for pile in piles for card in pile) == list(DECK)


@pytest.mark.parametrize(
    ("position", "outcomes"),
    [
        ({"face_up": "7o", "hand": "1c 5c 12b", "tricks": "x7o>1o 4b 6b", "stock_size": 4}, 5 * 4 * 3),
        ({"face_up": "7o", "hand": "1c 5c", "table": "7o", "rules": Rules(4)}, 5 * 6),
    ],
    ids=["two players", "pairs"],
)
def test_every_position_is_sampled_equally_often(probe, position, outcomes):
    _, *samples = shown(probe, [turn_to_message(make_turn(**position).view, "sample", 100 * outcomes)])
    assert_uniform(Counter(map(str, samples)), outcomes)


def test_samples_play_out_to_the_mean_points_of_a_million_rounds(probe):
    views = [view_to_move(next(random_play(Rules(2, 1, False), seed))) for seed in range(2000)]
    totals = shown(probe, [turn_to_message(view, "play out", 5) for view in views])
    leaders = [
        120 - total / 5 if view.seat else total / 5 for view, [[total]] in zip(views, totals, strict=True)
    ]
    assert sum(leaders) / len(leaders) == pytest.approx(61.99, abs=1)


def started(match_id, seat=0, commitment="c", name="ana"):
    names = [name, "bo", "cy", "di"]
    return {
        "match_id": match_id,
        "seat": seat,
        "match_started": {"seats": names, "deal_commitment": commitment},
    }


def round_ended(match_id, number, seat=0):
    return {"match_id": match_id, "seat": seat, "round_ended": {"round": number}}


def notes(stream, *seats):
    turns = [turn(1, match_id) for match_id, _ in seats]
    for each, (_, seat) in zip(turns, seats, strict=True):
        each.observation.seat = seat
    return [reply.error or reply.note for reply in stream.ask(*turns)]


def test_memory_is_kept_by_match_and_seat_until_the_match_ends(probe):
    with running(probe) as (_, stream, lines):
        assert stream.hello.version == "probe ñ"
        stream.send(notices=[started("a"), started("a", 2), started("b"), round_ended("a", 1, 2)])
        assert notes(stream, ("a", 0), ("a", 2), ("never named", 0), ("b", 0)) == ["ana", "cy1", "", "ana"]
        stream.send(notices=[{"match_id": "a", "seat": 2, "match_ended": {"deal_key": "!"}}])
        assert notes(stream, ("a", 0), ("a", 2)) == ["ana", ""]
    assert lines == ["cy1!"]


def test_memory_outlasts_a_lost_stream_but_not_a_new_deal_or_an_unheard_end(probe):
    with running(probe) as (referee, stream, _):
        stream.send(notices=[*map(started, "abc"), *(round_ended(match_id, 1) for match_id in "abc")])
        for _ in range(2):
            assert notes(stream, ("a", 0)) == ["ana1"]
            stream.end(StatusCode.UNAVAILABLE)
            stream = referee.accept().welcome(notices=[started("a"), started("b", commitment="another")])
        assert notes(stream, ("a", 0), ("b", 0), ("c", 0)) == ["ana1", "ana", ""]


def test_a_hook_that_fails_costs_that_seat_its_next_turn_alone(probe):
    with running(probe) as (_, stream, _):
        stream.send(notices=[started("a"), started("b"), round_ended("a", 0)])
        other, failed, later = notes(stream, ("b", 0), ("a", 0), ("a", 0))
    assert "oops" in failed and (other, later) == ("ana", "ana")


def test_a_long_note_is_cut_between_characters(probe):
    with running(probe) as (_, stream, _):
        stream.send(notices=[started("a", name="€" * 5000)])
        assert re.fullmatch("€{66,200}", *notes(stream, ("a", 0)))


@pytest.mark.parametrize("language", GRPC_KITS)
def test_the_search_example_beats_greedy(project, language, tmp_path):
    folder = build_from(EXAMPLES / "search", language, project(language), tmp_path / "search")
    (folder / "bot.toml").write_text(re.sub("build = .*", "", (folder / "bot.toml").read_text()))
    flags = ("--sprt", 0, 80, "--rounds-to-win", 1, "--seed", "search", "--move-time", "none", "--json")
    summary = json.loads(brisca("duel", folder, "house:greedy", *flags, "--out", tmp_path / "out").stdout)
    mine = rows(summary)["search"]
    assert (summary["duel"]["verdict"], mine["version"], any(mine["faults"].values())) == (
        "H1",
        "search 1",
        False,
    )
    assert re.search(r'"note": "expects \d+"', json.dumps(replays(tmp_path / "out")[0]))


def run_unit_test(folder):
    command = (folder / "README.md").read_text().splitlines()[-2]
    env = os.environ | {"PATH": f"{Path(BRISCA).parent}{os.pathsep}{os.environ['PATH']}"}
    env["PYTHONDONTWRITEBYTECODE"] = "1"  # Python would miss an edit of the same length in the same second.
    return subprocess.run(command, shell=True, cwd=folder, env=env, capture_output=True, text=True)


@contextlib.contextmanager
def rewritten(path, text):
    original = path.read_text()
    path.write_text(text)
    try:
        yield
    finally:
        path.write_text(original)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_readmes_last_command_runs_a_unit_test_that_can_fail(project, language):
    folder = project(language)
    done = run_unit_test(folder)
    assert done.returncode == 0, done.stdout + done.stderr

    test = folder / TEMPLATES[language].test
    # Nothing takes the 1 of trump.
    lost = test.read_text().replace("OROS_1", "ESPADAS_1").replace("Oros1", "Espadas1").replace("1o", "1e")
    with rewritten(test, lost):
        assert run_unit_test(folder).returncode


@pytest.mark.parametrize("language", GRPC_KITS)
def test_the_unit_tests_turn_is_whole_enough_for_a_bot_that_searches(project, language):
    folder = project(language)
    strategy = folder / TEMPLATES[language].strategy
    with rewritten(strategy, (EXAMPLES / "search" / strategy.name).read_text()):
        done = run_unit_test(folder)
    assert done.returncode == 0, done.stdout + done.stderr
