"""Defines the command-line flag of each setting, which is also a keyword of `run_tournament`.

This module imports nothing slow when it is loaded.
"""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple


class Flag(NamedTuple):
    """A command-line flag, and the setting that it sets."""

    key: str
    """The setting's dotted key in the tournament file, such as "clock.move", or a field of `Listening`."""
    spelling: str
    metavar: str
    """The placeholder for the flag's value in the help, such as "TIME". It is empty for an on/off flag."""
    help: str

    @property
    def name(self) -> str:
        return self.spelling.partition("/")[0]

    @property
    def keyword(self) -> str:
        return self.name.removeprefix("--").replace("-", "_")


_SETTINGS = (
    ("name", "--name", "TEXT", "The tournament's name."),
    ("schedule", "--schedule", "KIND", "round-robin (default), gauntlet, knockout or swiss."),
    ("third_place", "--third-place", "", "In a knockout, the losing semi-finalists play too."),
    (
        "swiss_rounds",
        "--swiss-rounds",
        "N",
        "A Swiss's rounds, at most half the number of bots. Default: chosen from that number.",
    ),
    ("seeding", "--seeding", "KIND", "For a knockout or a Swiss: draw (default), or listed for your order."),
    ("matches", "--matches", "N", "Matches for each pairing. Default: 100."),
    ("seed", "--seed", "TEXT", "Any text, which makes the deals repeatable. Default: random."),
    ("deals", "--deals", "KIND", "auto (default), duplicate or independent."),
    (
        "concurrency",
        "--concurrency",
        "N",
        "How many workers play matches at once. Default: the number of cores.",
    ),
    ("cpus", "--cpus", "N", "Cores for each launched bot, enforced in the sandbox. Default: 1."),
    (
        "matches_at_once",
        "--matches-at-once",
        "N",
        "The most matches at once on one connection. Default: the bot's choice.",
    ),
    ("rules.players", "--players", "N", "2 (default), or 4: each bot fills both seats of a side."),
    (
        "rules.rounds_to_win",
        "--rounds-to-win",
        "N",
        "How many rounds a side must win to win a match. Default: 3.",
    ),
    ("rules.exchange", "--exchange/--no-exchange", "", "Allow a swap for the face-up card. Default: on."),
    ("rules.black_hand", "--black-hand/--no-black-hand", "", "Allow the Black Hand. Default: off."),
    ("clock.move", "--move-time", "TIME", "Free time for a move: 250ms, 2m, or none. Default: 1s."),
    ("clock.bank", "--bank", "TIME", "Each seat's reserve of extra time for the whole match. Default: 10s."),
    (
        "clock.lag",
        "--lag",
        "TIME",
        "Extra time on each turn of a remote bot, for the network. Default: 300ms.",
    ),
    (
        "clock.startup",
        "--startup-time",
        "TIME",
        "Time for a launched bot to start and connect. Default: 30s.",
    ),
    ("clock.join", "--join-time", "TIME", "How long to wait for a remote bot. Default: 5m."),
    (
        "faults.strikes",
        "--strikes",
        "N",
        "How many faults are forgiven for each seat in each match. Default: 0.",
    ),
    (
        "faults.bench_after",
        "--bench-after",
        "N",
        "Take a bot out of play after this many failures in a row, or never if it is 0. Default: 5.",
    ),
    (
        "sandbox",
        "--sandbox/--no-sandbox",
        "",
        "Run launched bots in the sandbox. Default: on for a contest, and in `brisca check`.",
    ),
)
_LISTENING = (
    (
        "address",
        "--listen",
        "HOST:PORT",
        "Where bots connect. Default: the last address used, or a free loopback port.",
    ),
    ("tls_cert", "--tls-cert", "FILE", "Serve TLS with this PEM certificate chain."),
    ("tls_key", "--tls-key", "FILE", "The certificate's PEM key."),
    ("insecure", "--insecure", "", "Allow listening beyond loopback without TLS."),
)
SETTING_FLAGS = tuple(map(Flag._make, _SETTINGS))
LISTENING_FLAGS = tuple(map(Flag._make, _LISTENING))


def overrides_from(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Validate the settings among the keyword arguments, and return only those that were given.

    The result is nested as in the tournament file, and its times are in seconds.
    """
    from brisca.config.settings import Settings
    from brisca.config.values import dotted, validated

    values: dict[str, Any] = {}
    for flag in SETTING_FLAGS:
        if (value := keywords.get(flag.keyword)) is not None:
            section, _, name = flag.key.rpartition(".")
            (values.setdefault(section, {}) if section else values)[name] = value
    labels = {flag.key: flag.name for flag in SETTING_FLAGS} | {"clock": "--move-time and --bank"}
    return validated(Settings, values, label=lambda place: labels[dotted(place)]).model_dump(
        exclude_unset=True
    )


def listening_from(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Pick out the keyword arguments that say where and how to listen, keyed by the fields of `Listening`."""
    return {
        flag.key: os.path.abspath(value) if flag.metavar == "FILE" else value
        for flag in LISTENING_FLAGS
        if (value := keywords.get(flag.keyword))
    }
