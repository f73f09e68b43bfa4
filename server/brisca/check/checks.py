"""Defines the checks that `brisca check` makes of a bot, and runs them in order."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from google.protobuf.message import Message

from brisca.check import scenes
from brisca.check.candidate import Candidate
from brisca.check.findings import Crashed, Failed, Finding, Skipped
from brisca.check.relay import Relay
from brisca.check.sparring import Sparring
from brisca.check.timing import Timing
from brisca.referee.live_match import Failure
from brisca.rules import Rules
from brisca.safe_text import printable
from brisca.text import count, duration
from brisca.v1.match_pb2 import FAULT_KIND_TIMEOUT, Fault
from brisca.v1.referee_pb2 import Notice

_MOST_MATCHES = 8
_QUICK = 0.1
# These bytes encode protobuf fields 1000 to 1003, one of each wire type: a varint, 64 bits, bytes and 32
# bits.
_UNKNOWN_FIELDS = b"\xc0\x3e\x2a" + b"\xc9\x3e" + bytes(8) + b"\xd2\x3e\x03new" + b"\xdd\x3e" + bytes(4)


@dataclass(frozen=True)
class Exam:
    """The state that all the checks of one bot share, including the names of the checks that have failed."""

    bot: Candidate
    sparring: Sparring
    relay: Relay
    timing: Timing
    failed: set[str]


async def _start_up(exam: Exam) -> str:
    seconds = await exam.bot.start()
    return "called with its token" + ("" if exam.bot.spec.remote else f" in {duration(seconds)}")


async def _hello(exam: Exam) -> str:
    await exam.bot.await_hello()
    hello = exam.bot.call.hello
    facts = (
        f"asks for {count(max(1, hello.matches_at_once), 'match')} at once",
        f"thinks on {count(max(1, hello.parallel_turns), 'turn')}",
        "threaded" if hello.threaded else "",
        hello.version and f"version {printable(hello.version[:80])}",
    )
    return ", ".join(filter(None, facts))


async def _play(script: tuple[scenes.Scene, ...], summary: str, exam: Exam) -> str:
    for scene in script:
        await exam.sparring.play(scene)
    return f"{count(exam.sparring.moves, 'legal move')}, {summary}"


async def _pairs(exam: Exam) -> str:
    # A bot that failed on an optional rule would fail on it again here and get a hint about pairs, so it
    # plays without the optional rules.
    plain = exam.failed & {"exchange", "black hand"}
    return await _play(scenes.PLAIN_PAIRS if plain else scenes.PAIRS, "from all four seats", exam)


async def _several(exam: Exam) -> str:
    hello = exam.bot.call.hello
    if hello.matches_at_once < 2:
        return "asks for one match at a time, and never gets more"
    most = _MOST_MATCHES if exam.timing.typical < _QUICK else min(_MOST_MATCHES, max(2, hello.parallel_turns))
    matches = min(hello.matches_at_once, most)
    await exam.sparring.play(*map(scenes.short, range(matches)))
    return f"kept {matches} matches apart"


def _add_unknown_fields(message: Message) -> None:
    for _, value in message.ListFields():
        for part in [value] if isinstance(value, Message | str | int) else value:
            if isinstance(part, Message):
                _add_unknown_fields(part)
    message.MergeFromString(_UNKNOWN_FIELDS)


async def _unknown_fields(exam: Exam) -> str:
    exam.bot.call.alter = _add_unknown_fields
    try:
        await exam.sparring.play(scenes.short(0))
    finally:
        exam.bot.call.alter = None
    return "ignores fields from a later version"


async def _notices(exam: Exam) -> str:
    forfeited = exam.sparring.deal(scenes.short(0))
    forfeited.fault(forfeited.seats[1], Failure(FAULT_KIND_TIMEOUT, "never moved"), 0)
    seat, connection = exam.sparring.deal(scenes.short(1)).seats[1], exam.bot.connection
    fault = Fault(seat=1, kind=FAULT_KIND_TIMEOUT, round=1, detail="not real: this is brisca check")
    connection.notify(seat.notice_prefix + Notice(fault=fault).SerializeToString())
    connection.notify(seat.notice_prefix + _UNKNOWN_FIELDS)
    connection.notify(_UNKNOWN_FIELDS)
    connection.tell("A message from brisca check, with accents: ñ é.")
    if connection.stream:
        connection.stream.send(b"")
    await exam.sparring.play()
    return "plays on after a forfeit, a fault, a message and a kind that it does not know"


async def _cut(exam: Exam) -> str:
    bot, patience = exam.bot, exam.timing.patience
    first_id = bot.call.hello.instance_id
    slowest = 0.0
    for cause in ("status UNAVAILABLE", "a dropped link"):
        bot.call.lose_replies = True
        # The bot must answer this turn twice, so it gets enough time for both answers.
        match_id = exam.sparring.deal(scenes.short(0), patience).scheduled.match_id
        await exam.sparring.until(partial(bot.call.answers.get, match_id))
        if cause == "a dropped link":
            exam.relay.cut()
        bot.player.close("UNAVAILABLE", "brisca check ended the stream on purpose")
        began = time.monotonic()
        try:
            await bot.await_call(patience)
        except Failed as failure:
            raise Failed(f"after {cause}, {failure}") from None
        await bot.await_hello()
        slowest = max(slowest, time.monotonic() - began)
        await exam.sparring.play()
    text = f"came back twice, within {duration(slowest)}, and played on"
    if not first_id or first_id != bot.call.hello.instance_id:
        text += "\nKeep one instance_id for the process: without it, a half-open stream holds its matches."
    return text


async def _exit(exam: Exam) -> str:
    exam.bot.player.close("OK", "")
    return await exam.bot.await_exit()


async def _clock(exam: Exam) -> str:
    return exam.timing.judge()


@dataclass(frozen=True)
class _Check:
    """One check: its name, the function that runs it, and the hint (`cure`) that is shown if it fails."""

    name: str
    run: Callable[[Exam], Awaitable[str]]
    cure: str
    needs: str | None = "play"
    """The name of an earlier check that must pass first. If that check failed, this one is skipped."""
    applies_to: Callable[[Rules], bool] = lambda rules: True
    """A function that says whether this check is relevant when the bot is tested under only one set of rules.
    """


CHECKS = (
    _Check(
        "start-up",
        _start_up,
        "Call RefereeService.Play at BRISCA_ADDRESS, with the metadata authorization: Bearer BRISCA_TOKEN. "
        "A program that reads JSON lines is named stdio:COMMAND.",
        needs=None,
    ),
    _Check("hello", _hello, "Begin by sending a PlayRequest whose hello is set, even if empty.", "start-up"),
    _Check(
        "play",
        partial(_play, scenes.PLAY, "from either seat"),
        "Fix the error shown above. Each Turn needs a Reply with its id and one of its legal_actions.",
        needs="hello",
    ),
    _Check(
        "exchange",
        partial(_play, scenes.EXCHANGE, "with an exchange seen and one offered"),
        "An exchange may follow the plays in legal_actions. It changes face_up, and that seat moves again.",
        applies_to=lambda rules: rules.exchange,
    ),
    _Check(
        "black hand",
        partial(_play, scenes.BLACK_HAND, "with a Black Hand seen and one offered"),
        "A Black Hand may come last in legal_actions. It has no card, and ends the round at once.",
        applies_to=lambda rules: rules.black_hand,
    ),
    _Check(
        "pairs",
        _pairs,
        "In pairs a trick has four cards, and the bot plays two seats: keep memory by match_id and seat.",
        applies_to=lambda rules: rules.players == 4,
    ),
    _Check(
        "several matches",
        _several,
        "Answer every turn of a message, and keep memory by match_id and seat; or ask for one match at once.",
    ),
    _Check(
        "unknown fields",
        _unknown_fields,
        "Skip fields that you do not know, in every message. Generated protobuf code does so by itself.",
    ),
    _Check(
        "notices",
        _notices,
        "Expect messages with no turn and matches that end early, and ignore a notice of an unknown kind.",
    ),
    _Check(
        "cut connection",
        _cut,
        "When a stream ends with UNAVAILABLE or breaks, call Play again and send the same Hello.",
    ),
    _Check("exit", _exit, "When the stream ends with OK, stop calling, and exit with status 0."),
)
_CLOCK_CURE = "Answer within Turn.clock, or pass the tournament's own --move-time and --bank."


async def examine(bot: Candidate, relay: Relay, only_rules: Rules | None) -> AsyncIterator[Finding]:
    """Run the tests of `brisca check` on the bot, and yield the result of each.

    The tests cover every variant of the rules, or only `only_rules` if that is given.
    """
    timing = Timing(bot.clock, bot.spec.remote)
    exam = Exam(bot, Sparring(bot, timing, only_rules), relay, timing, set())
    blocked: dict[str | None, str] = {}
    troubled = False
    for check in CHECKS:
        if only_rules and not check.applies_to(only_rules):
            continue
        if check.needs in blocked:
            blocked[check.name] = blocked[check.needs]
            yield Finding(check.name, "skipped", blocked[check.name])
            continue
        exam.sparring.clear()
        try:
            if troubled:
                await bot.revive()
        except Failed as failure:
            blocked["play"] = f"not run: after an earlier check, the bot {failure}"
            yield Finding(check.name, "skipped", blocked["play"])
            continue
        finding = await _attempt(check, exam)
        troubled = finding.verdict != "passed"
        if finding.verdict == "failed":
            exam.failed.add(check.name)
            blocked[check.name] = f"not run until {check.name} passes"
        yield finding
    yield await _attempt(_Check("clock", _clock, _CLOCK_CURE), exam)


async def _attempt(check: _Check, exam: Exam) -> Finding:
    try:
        return Finding(check.name, "passed", await check.run(exam))
    except Skipped as reason:
        return Finding(check.name, "skipped", str(reason))
    except Failed as failure:
        output = "" if check.run is _clock else exam.bot.output()
        cure = check.cure if failure.cure is None else failure.cure
        if isinstance(failure, Crashed):
            # Each check after "play" adds one feature, so that feature is the likely cause of a crash.
            cure = exam.bot.cure_for(f"{output}\n{failure}") or (cure if check.needs == "play" else "")
        return Finding(check.name, "failed", str(failure), cure, output)
