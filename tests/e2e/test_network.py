import pytest
import trustme

from tests.e2e.proxy import Proxy
from tests.e2e.referee import BOTS, Referee, faults_of
from tests.e2e.support import brisca, wait_for


def tls_in(folder):
    """The referee's flags, and a bot's environment."""
    authority = trustme.CA()
    certificate = authority.issue_cert("localhost")
    authority.cert_pem.write_to_path(folder / "ca.pem")
    certificate.cert_chain_pems[0].write_to_path(folder / "cert.pem")
    certificate.private_key_pem.write_to_path(folder / "key.pem")
    return ("--tls-cert", folder / "cert.pem", "--tls-key", folder / "key.pem"), {
        "BRISCA_CA": str(folder / "ca.pem")
    }


@pytest.mark.slow
def test_a_link_that_is_cut_twenty_times_costs_no_fault(tmp_path):
    flags, trust = tls_in(tmp_path)
    with (
        Referee(tmp_path / "out", "far=remote", "house:greedy", "--matches", 400, *flags) as referee,
        Proxy(referee.address) as proxy,
    ):
        bot = referee.remote("far", BRISCA_ADDRESS=proxy.address, **trust)
        for _ in range(20):
            wait_for(lambda relayed=proxy.relayed: proxy.relayed > relayed + 20_000)
            links = proxy.links
            proxy.cut()
            wait_for(lambda links=links: proxy.links > links)
        summary = referee.result()
        assert bot.wait(30) == 0
    assert len(referee.events("connected")) > 20
    assert (summary["matches"], faults_of(summary)) == (400, {"far": {}, "greedy": {}})
    brisca("verify", referee.folder)


def play_from_afar(folder, matches, *options):
    """Eight bots, 150 ms away, over TLS."""
    flags, trust = tls_in(folder)
    names = [f"team{number}" for number in range(8)]
    entries = [f"{name}=remote" for name in names]
    with (
        Referee(
            folder / "out", *entries, "--matches", matches, "--lag", "300ms", *flags, *options
        ) as referee,
        Proxy(referee.address, round_trip=0.15) as proxy,
    ):
        for name in names:
            referee.remote(name, BRISCA_ADDRESS=proxy.address, **trust)
        return referee.result(600), referee


@pytest.mark.slow
def test_distant_bots_widen_when_lag_is_set(tmp_path):
    summary, referee = play_from_afar(tmp_path, 30, "--rounds-to-win", 1)
    assert (summary["matches"], any(faults_of(summary).values())) == (840, False)
    assert {event["bot"] for event in referee.events("widened")} == {
        row["bot"] for row in summary["standings"]
    }


@pytest.mark.slow
def test_a_remote_bot_that_comes_back_leaves_the_bench(tmp_path):
    options = ("--matches", 4, "--rounds-to-win", 1, "--bank", 0, "--bench-after", 1)
    with Referee(tmp_path / "out", "far=remote", "house:random", *options) as referee:
        referee.remote("far", BOTS / "shelf.py", "crash_in_play")
        wait_for(lambda: "far is benched: an outage" in referee.said)
        referee.remote("far")
        summary = referee.result()
    (far,) = [row for row in summary["standings"] if row["bot"] == "far"]
    assert (far["status"], far["forfeits"], far["walkovers"], far["faults"]["disconnect"]) == ("ok", 1, 0, 1)
