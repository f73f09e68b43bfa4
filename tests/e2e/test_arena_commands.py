"""`brisca serve` and `brisca arena` as an organiser types them, and grpcurl in their place."""

import json
import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
import trustme

from brisca.client.channel import Endpoint
from tests.arena.support import Arena, Player, environment
from tests.e2e.support import BRISCA, brisca, wait_for

pytestmark = pytest.mark.slow

TOOLS = Path(__file__).parents[2] / ".tools" / "grpcurl" / "bin"


def test_grpcurl_lists_the_services_and_creates_a_tournament_by_reflection(tmp_path):
    program = shutil.which("grpcurl", path=TOOLS) or shutil.which("grpcurl")
    if not program:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no grpcurl: run .ci/arena")
    with Arena(tmp_path / "arena") as arena:

        def grpcurl(*words, **request):
            flags = ["-H", f"authorization: Bearer {arena.admin_token}", "-d", json.dumps(request)]
            command = [program, "-plaintext", *(flags if request else []), arena.address, *words]
            return subprocess.run(command, capture_output=True, text=True, check=True).stdout

        services = {"brisca.v1.ArenaService", "brisca.v1.RefereeService", "grpc.health.v1.Health"}
        assert services <= {*grpcurl("list").split()}
        made = grpcurl(
            "brisca.v1.ArenaService/CreateTournament",
            bots=["house:random", "house:greedy"],
            settings={"name": "by hand", "matches": 2, "clock": {"move": "2.5s"}},
        )
        clock = {"move": "2.500s", "bank": "10s", "lag": "0.300s", "join": "300s"}
        assert json.loads(made)["tournament"]["settings"]["clock"] == clock
        assert grpcurl("brisca.v1.ArenaService/WatchTournament", tournament="by hand").count("1-2-1") == 2
        assert "CARD_OROS_1" in grpcurl("brisca.v1.ArenaService/GetReplay", match_id="1-2-1a")


def test_an_arena_is_administered_over_tls_and_from_its_folder(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    issued.private_key_pem.write_to_path(tmp_path / "key.pem")
    flags = ("--tls-cert", tmp_path / "cert.pem", "--tls-key", tmp_path / "key.pem")
    with Arena(tmp_path / "arena", *flags) as arena:
        arena.stop()
        arena.start()

        def remotely(*words, token=arena.admin_token, status=0, **more):
            more = more or {"BRISCA_CA": str(tmp_path / "ca.pem")}
            return brisca("arena", *words, env=environment(arena.address, token, **more), status=status)

        tokens = dict(
            line.split("\t") for line in remotely("bot", "add", "José Ñ", "[b]o").stdout.splitlines()
        )
        assert "set BRISCA_TLS=1" in remotely("bot", "list", status=1, BRISCA_TLS="0").stderr
        assert "set BRISCA_CA" in remotely("bot", "list", status=2, BRISCA_TLS="1").stderr
        assert "needs the admin token" in remotely("bot", "list", token=tokens["[b]o"], status=2).stderr
        tokens["[b]o"] = remotely("bot", "rekey", "[B]O").stdout.split()[1]
        for token in tokens.values():
            endpoint = Endpoint(arena.address, token, ca=str(tmp_path / "ca.pem"))
            arena.players.append(Player(endpoint, version="v\x1b[2J"))

        made = remotely(
            "tournament", "create", "--reference", "house:greedy", "--matches", "3", "--no-exchange"
        )
        assert made.stdout == "1\n" and "3 bots, 6 matches" in made.stderr
        assert "finished, 6 matches" in remotely("tournament", "watch", "1", token=tokens["José Ñ"]).stdout
        brisca("disqualify", arena.folder, "[b]o", "--reason", "copied", "--tournament", "1")
        for format in ("table", "json", "csv"):
            shown = remotely("tournament", "show", "1", "--format", format).stdout
            assert shown == brisca("standings", arena.folder, "--tournament", "1", "--format", format).stdout

        arena.command("bot", "revoke", "[b]o")
        listed = [line.split()[:3] for line in arena.command("bot", "list").stdout.splitlines()]
        assert listed[1:] == [["[b]o", "revoked", "0"], ["José", "Ñ", "connected"]]
        assert "\x1b" not in arena.command("bot", "list").stdout
        assert "is revoked" in arena.command("tournament", "create", "[b]o", "josé ñ", status=2).stderr
        arena.command(
            "tournament", "create", "josé ñ", "house:random", "--matches", "999999", "--name", "long"
        )
        assert "of 999,999 matches stored" in arena.command("tournament", "cancel", "long").stderr
        states = [line.split()[:3] for line in arena.command("tournament", "list").stdout.splitlines()]
        assert states[1:] == [["1", "tournament", "finished"], ["2", "long", "cancelled"]]


def test_a_mistake_at_the_start_leaves_no_folder(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        for flags, words in (
            (("--listen", address), "is in use"),
            (("--metrics", address), "cannot serve metrics"),
            (("--metrics", "9100"), "is not HOST:PORT"),
            (("--tls-cert", "cert.pem"), "needs both"),
        ):
            assert words in brisca("serve", tmp_path / "arena", *flags, status=2).stderr
    assert not (tmp_path / "arena").exists()
    assert "which arena?" in brisca("arena", "league", status=2, env=environment("", "")).stderr
    assert "cannot read" in brisca("arena", "league", "--dir", tmp_path, status=2).stderr


def test_a_single_tournaments_referee_is_no_arena(tmp_path):
    folder = tmp_path / "run"
    referee = subprocess.Popen([BRISCA, "run", "ana=remote", "bo=remote", "--out", folder])
    try:
        address = wait_for(lambda: (folder / "address").exists() and (folder / "address").read_text().strip())
        token = (folder / "tokens" / "ana.token").read_text().strip()
        ana = Player(Endpoint(address, token), practice="greedy")
        assert ana.wait_to_be_told("only an arena gives practice")
        ana.leave()
        assert (
            "is not an arena" in brisca("arena", "league", env=environment(address, token), status=2).stderr
        )
        brisca("backup", folder, tmp_path / "copy")
    finally:
        referee.terminate()
        referee.wait()
    assert (tmp_path / "copy" / "tokens" / "ana.token").read_text().strip() == token
    assert "a folder of its own" in brisca("serve", folder, status=2).stderr
