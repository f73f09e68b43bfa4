"""Real tournament folders, made in this process from seeded matches. Stronger bots are entered first."""

import hashlib
import random
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import combinations
from pathlib import Path

from brisca.config.naming import derived_name
from brisca.config.options import Options
from brisca.config.settings import Settings
from brisca.config.spec import BotSpec
from brisca.match.ids import MatchId
from brisca.match.scoresheet import FinishedMatch, Scoresheet, walkover
from brisca.match.settings import MatchSettings, ScheduledMatch, cheapest_play
from brisca.records import database
from brisca.records.folder import Folder
from brisca.records.packing import PackedMatch, pack
from brisca.records.search import find_matches
from brisca.records.store import Store
from brisca.rules import Match, Rules, beats
from brisca.v1 import match_pb2

DEFAULT_RULES = Rules()


def make_folder(
    path: Path,
    bots: Sequence[str] = ("ana", "bo", "cy"),
    *,
    name: str = "sample",
    matches: int = 4,
    rules: Rules = DEFAULT_RULES,
    duplicate: bool = True,
    references: Sequence[str] = (),
    faulty: Mapping[str, float] | None = None,
    strikes: int = 0,
    absent: Sequence[str] = (),
    note: str = "",
    version: str = "",
    options: Mapping | None = None,
    seed: str = "sample",
    stored: int | None = None,
) -> Folder:
    """Play a tournament into a folder. Called again on the same path, it adds another, as an arena does.

    `faulty` gives a bot's chance of a fault on each turn. `absent` bots are benched. `references` make it a
    gauntlet. `note` goes with every fifth move. `stored` keeps only so many matches: `scheduled_deals` gives
    the rest, for `Store.add_matches`.
    """
    folder = Folder(path)
    path.mkdir(parents=True, exist_ok=True)
    if not folder.database.exists():
        database.create(folder.database)
    settings = {
        "name": derived_name(name),
        "schedule": "gauntlet" if references else "round-robin",
        "matches": matches,
        "deals": "duplicate" if duplicate else "independent",
        "rules": asdict(rules),
        "clock": {"move": 1.0, "bank": 10.0},
        "faults": {"strikes": strikes},
    }
    with Store(folder.database, write=True) as store, store.transaction():
        specs = [BotSpec(bot, "command", reference=bot in references) for bot in bots]
        tournament = store.add_tournament(
            Settings(**settings), Options(**options or {}), seed.encode(), specs
        )
        for number, bot in enumerate(bots, 1):
            store.update_entrant(tournament, number, "version", version)
            if bot in absent:
                store.update_entrant(tournament, number, "benched", "it never said hello")
        kept = 0
        for deal in scheduled_deals(store, tournament, faulty=faulty, note=note, seed=seed, name=name):
            if stored is not None and kept >= stored:
                break
            store.add_matches(deal)
            kept += len(deal)
    return folder


def scheduled_deals(store: Store, tournament: int = 1, *, faulty=None, note="", seed="sample", name=None):
    """Each deal of the schedule that is not stored yet, played, as a list of its packed matches."""
    settings = store.tournament(tournament).settings.model_dump()
    entrants = store.entrants(tournament)
    terms = MatchSettings(
        name or settings["name"], Rules(**settings["rules"]), strikes=settings["faults"]["strikes"]
    )
    duplicate = settings["deals"] == "duplicate"
    done = {result.match_id[:4] for result in find_matches(store, tournament)}
    for deal in range(1, settings["matches"] // (1 + duplicate) + 1):
        for first, second in combinations(entrants, 2):
            place = (tournament, first.number, second.number, deal)
            if place in done or (settings["schedule"] == "gauntlet" and first.reference == second.reference):
                continue
            key = hashlib.sha256(f"{seed}:{first.name}:{second.name}:{deal}".encode()).hexdigest()
            packed = []
            for leg in (1, 2) if duplicate else (0,):
                match_id = MatchId(*place, leg)
                a, b = (first, second) if (leg or deal) % 2 else (second, first)
                fixture = ScheduledMatch(str(match_id), (a.name, b.name), key, match_id.deal_id, leg)
                if a.benched or b.benched:
                    finished = walkover(terms, fixture, (not a.benched, not b.benched))
                else:
                    care = tuple(1 - (one.number - 1) / len(entrants) for one in (a, b))
                    finished = play(terms, fixture, care=care, faulty=faulty, note=note)
                packed.append(pack(match_id, (a.number, b.number), finished))
            yield packed


def play(
    terms: MatchSettings, fixture: ScheduledMatch, *, care=(0, 0), faulty=None, note=""
) -> FinishedMatch:
    """One match. A side's `care` is its chance of making a sensible move in place of a random one."""
    rng = random.Random(f"{fixture.key}:{fixture.leg}")
    match = Match(terms.rules, fixture.key)
    sheet = Scoresheet(terms, fixture)
    while match.winning_side is None:
        seat = match.round.to_move
        name = fixture.sides[seat % 2]
        if faulty and rng.random() < faulty.get(name, 0):
            sheet.faults.append(_fault(rng, match, sheet, name))
            if sum(fault.seat == seat for fault in sheet.faults) > terms.strikes:
                sheet.end_round(None)
                return sheet.finish(match_pb2.MATCH_ENDING_FORFEIT, 1 - seat % 2, match.rounds_won)
            action = cheapest_play(match.round)
            sheet.move(seat, action, 0, substituted=True)
        else:
            careful = rng.random() < care[seat % 2]
            action = _sensible(match.round) if careful else rng.choice(match.round.legal_actions())
            seconds = rng.lognormvariate(-7 + 2 * care[seat % 2], 0.7)
            sheet.move(seat, action, seconds, note if sheet.moves_in_round % 5 == 0 else "")
        if played := match.apply(action):
            sheet.end_round(played.result)
    return sheet.finish(match_pb2.MATCH_ENDING_PLAYED, match.winning_side, match.rounds_won)


def _sensible(position):
    legal = position.legal_actions()
    if len(legal) > len(position.hands[position.to_move]):
        return legal[-1]
    taking = [one for one in legal if position.table and beats(one.card, position.table[0], position.trump)]
    return min(taking, key=lambda one: one.card.suit == position.trump) if taking else cheapest_play(position)


def _fault(rng, match, sheet, name):
    kind = rng.randint(1, 5)
    return match_pb2.Fault(
        seat=match.round.to_move,
        kind=kind,
        detail=f"{name} made no move in trick {len(match.round.tricks) + 1}",
        round=match.round_number,
        moves_made=sheet.moves_in_round,
        clock=match_pb2.Clock(move_ms=1000, bank_ms=9500),
        elapsed_ms=10_500 if kind == match_pb2.FAULT_KIND_TIMEOUT else 12,
        credited_ms=40,
        unix_ms=1_800_000_000_250,
        output="thinking hard\nstill thinking\n",
    )


def make_big_folder(
    path: Path, bots: int = 60, matches: int = 200_000, options: Mapping | None = None
) -> Folder:
    """At least so many duplicate matches of one round, in a few seconds.

    Each pairing plays a few deals, whose rows are then repeated under later deal numbers. Pages and standings
    work on all of it, but a repeated replay has its original's id, so it does not verify.
    """
    pairings = bots * (bots - 1) // 2
    deals = -(-matches // (2 * pairings))
    originals = min(deals, -(-1000 // pairings))
    names = [f"student-{number:02}" for number in range(1, bots + 1)]
    folder = make_folder(
        path,
        names,
        name="big",
        options=options,
        matches=2 * deals,
        rules=Rules(rounds_to_win=1),
        faulty={names[-1]: 0.002},
        stored=2 * originals * pairings,
    )
    with folder.open(write=True) as store:
        replays = [
            data
            for (data,) in store.query(
                "SELECT data FROM matches JOIN replays ON match = id ORDER BY first, second, deal, leg"
            )
        ]
        played = list(zip(find_matches(store, 1), replays, strict=True))
        store.add_matches(
            PackedMatch(result._replace(deal=result.deal + shift), replay)
            for shift in range(originals, deals, originals)
            for result, replay in played
            if result.deal + shift <= deals
        )
    return folder
