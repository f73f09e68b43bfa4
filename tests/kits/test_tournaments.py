"""Projects from `brisca new`, built from their bot.toml, against the real referee."""

import contextlib
import json
import subprocess

import pytest
import trustme

from tests.e2e.support import BRISCA, brisca, replays, rows, run_json, wait_for
from tests.kits.link import FlakyLink
from tests.kits.projects import GRPC_KITS, LANGUAGES, build, missing_programs

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("kits"), pytest.mark.timeout(1200)]

EVERY_BOT = (*LANGUAGES, "jq-bot", "c-bot")
ROOMY = ("--move-time", "10s", "--startup-time", "2m")


def assert_no_fault(summary):
    assert summary["matches"] == summary["scheduled"] > 0
    for row in summary["standings"]:
        assert (row["status"], row["walkovers"], sum(row["faults"].values())) == ("ok", 0, 0), row


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_new_project_passes_every_check(project, language):
    # The arena in `test_submitting.py` puts every starter through the same checks in the sandbox.
    assert "passed all" in brisca("check", project(language), *ROOMY, "--no-sandbox").stdout


@pytest.fixture(scope="session")
def moves(tmp_path_factory):
    def moves(folder, players):
        out = tmp_path_factory.mktemp("moves") / "out"
        settings = ("--seed", "kits1", "--matches", 30, "--players", players, "--black-hand", *ROOMY)
        summary = run_json(f"starter={folder}", "house:random", *settings, "--concurrency", 1, "--out", out)
        assert_no_fault(summary)
        return [
            move["action"]
            for replay in replays(out)
            for played in replay["rounds"]
            for move in played["moves"]
            if replay["seats"][move["seat"]] == "starter"
        ]

    return moves


@pytest.fixture(scope="session", params=[2, 4])
def python_moves(request, project, moves):
    made = moves(project("python"), request.param)
    assert len({action["kind"] for action in made}) == 3, "the deals must offer every kind of action"
    return request.param, made


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_every_starter_makes_the_moves_of_pythons(project, moves, python_moves, language):
    players, expected = python_moves
    assert moves(project(language), players) == expected


@pytest.fixture
def tls_referee(tmp_path):
    """A tournament between `remote` and a house bot, with a certificate that ca.pem signed."""
    authority, both, out = trustme.CA(), tmp_path / "both.pem", tmp_path / "out"
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(both)
    bots = ("kit=remote", "house:random", "--matches", "40", *ROOMY)
    command = [BRISCA, "run", *bots, "--tls-cert", both, "--tls-key", both, "--out", out, "--json"]

    @contextlib.contextmanager
    def tls_referee():
        with subprocess.Popen(command, stdout=subprocess.PIPE) as referee:
            try:
                address = wait_for(lambda: (out / "address").exists() and (out / "address").read_text())
                yield referee, int(address.rpartition(":")[2]), (out / "tokens/kit.token").read_text()
            finally:
                referee.terminate()

    return tls_referee


@pytest.mark.parametrize("language", GRPC_KITS)
def test_a_remote_bot_finishes_over_tls_on_a_link_that_is_cut(
    project, language, tls_referee, start, tmp_path
):
    build(project(language))
    with tls_referee() as (referee, port, token), FlakyLink(("127.0.0.1", port), 30_000, most_cuts=8) as link:
        address = f"127.0.0.1:{link.server_address[1]}"
        bot = start(
            project(language), BRISCA_ADDRESS=address, BRISCA_TOKEN=token, BRISCA_CA=tmp_path / "ca.pem"
        )
        _, errors = bot.communicate(timeout=120)
        assert bot.returncode == 0, errors
        assert "ServerName" not in errors, "Node warns of an IP address as the name, and from 25 refuses it"
        assert_no_fault(json.load(referee.stdout))
    assert link.cuts == 8


@pytest.mark.parametrize("language", GRPC_KITS)
def test_a_certificate_from_a_stranger_or_for_another_name_stops_it(
    wayward, language, tls_referee, start, tmp_path
):
    folder = wayward(language)
    with tls_referee() as (_, port, token):
        for host, trust in (
            ("127.0.0.1", {"BRISCA_TLS": "True"}),
            ("localhost", {"BRISCA_CA": tmp_path / "ca.pem"}),
        ):
            bot = start(folder, BRISCA_ADDRESS=f"{host}:{port}", BRISCA_TOKEN=token, **trust)
            _, errors = bot.communicate(timeout=60)
            assert bot.returncode == 1
            assert f"brisca: cannot trust {host}" in errors


@pytest.mark.parametrize("sandbox", ["--no-sandbox", "--sandbox"])
def test_all_play_one_round_robin(project, require, sandbox, tmp_path, subtests):
    if sandbox == "--sandbox":
        require("sandbox")
    folders = []
    for name in EVERY_BOT:
        with subtests.test(name):
            folders.append(project(name))
    summary = run_json(*folders, "--matches", 4, *ROOMY, sandbox, "--out", tmp_path / "out")
    assert set(rows(summary)) == {name for name in EVERY_BOT if not missing_programs(name)}
    assert_no_fault(summary)
    brisca("verify", tmp_path / "out")
