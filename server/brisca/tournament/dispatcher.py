"""Decides whether a match may start now, and on which connections. A referee has one for all its play."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from brisca.bots.pool import Pool
from brisca.referee import limits
from brisca.referee.connection import Connection
from brisca.referee.player import Player
from brisca.referee.runtime import Runtime
from brisca.tournament.line_up import Competition, LineUp
from brisca.tournament.pairing_progress import Lane

_SHARED_BATCHES_FOR_A_CORE = 8


@dataclass
class _Demand:
    """The line-ups that want to seat one player in more matches."""

    line_ups: dict[LineUp, None] = field(default_factory=dict)
    """The next to be served first."""
    pairings: int = 0
    """How many they belong to, practice apart."""
    competitions: int = 0


class Dispatcher:
    def __init__(self, runtime: Runtime, pool: Pool, remotes: Mapping[str, Player], concurrency: int) -> None:
        self.runtime = runtime
        self.remotes = remotes
        self.concurrency = concurrency
        self._pool = pool
        self._demands: dict[Player, _Demand] = {}
        self._line_ups: dict[LineUp, None] = {}
        """Those of every competition, the oldest first."""

    def is_wanted(self, player: Player) -> bool:
        """Whether a tournament has matches ready for it."""
        return player in self._demands and self._demands[player].pairings > 0

    def open(self, competition: Competition, lane: Lane) -> bool:
        """Give a lane one more line-up, unless it must give way. Say whether later pairings may be tried."""
        paces = [self._pool.paces[side.spec.identity] for side in lane.sides if not side.spec.remote]
        line_up, players = LineUp(competition, lane, paces), competition.settings.rules.players
        if self._gives_way(line_up):
            return True
        load = _load(line_up)
        crowded = load and competition.load + load > self.concurrency
        if crowded or not self._pool.has_room_for(len(paces) * players // 2):
            # A league looks past its slow pairings, so that it is `crowded` only while quick ones wait.
            return competition.sharing == "league" and line_up.slowed_by is not None
        for seat in range(players):
            entrant = lane.sides[seat % 2]
            if entrant.spec.remote:
                line_up.seats.append(self.remotes[entrant.name])
            elif supervisor := self._pool.acquire(entrant, seat, line_up):
                line_up.supervisors.append(supervisor)
                line_up.seats.append(supervisor.player)
            else:
                _release_processes(line_up)
                return False
            line_up.players[line_up.seats[-1]] = entrant
        competition.line_ups.append(line_up)
        self._line_ups[line_up] = None
        competition.load += load
        lane.line_ups += 1
        self._set_demand(line_up, wanted=True)
        return True

    def review(self, competition: Competition) -> None:
        """Act on the bench, and close the line-ups that have nothing left to do."""
        for line_up in list(competition.line_ups):
            line_up.apply_bench()
            if not line_up.running:
                self._fill(line_up)
            present = all(player.supervisor or player.present for player in line_up.players)
            able = present and line_up.lane.may_take and not line_up.benched
            if not line_up.running and (not able or self._gives_way(line_up)):
                self.close(line_up)
        competition.load = sum(map(_load, competition.line_ups))

    def close(self, line_up: LineUp) -> None:
        self._set_demand(line_up, wanted=False)
        line_up.call_off()
        _release_processes(line_up)
        line_up.competition.line_ups.remove(line_up)
        del self._line_ups[line_up]
        line_up.lane.line_ups -= 1

    def _gives_way(self, line_up: LineUp) -> bool:
        """Whether it may start no match now, by its competition's `sharing`."""
        if line_up.competition.sharing == "none":
            return False
        older = itertools.takewhile(lambda other: other is not line_up, self._line_ups)
        if line_up.competition.sharing == "challenge":
            rated = [other for other in self._line_ups if _is_rated(other.competition)]
            load = sum(map(_load, {*rated, *older, line_up}))
            return load > self.concurrency or any(other.competition.crowded for other in rated)
        if not (slow := line_up.slowed_by):
            return False
        taken = [
            other.slowed_by for other in older if other.competition.sharing == "league" and other.slowed_by
        ]
        half = self.concurrency // 2
        return taken.count(slow) >= max(half, 1) or (line_up.competition.crowded and len(taken) >= half)

    def _set_demand(self, line_up: LineUp, *, wanted: bool) -> None:
        for player in line_up.players:
            line_ups = self._demands.pop(player, _Demand()).line_ups
            line_ups.setdefault(line_up) if wanted else line_ups.pop(line_up, None)
            if line_ups:
                pairings = {each.lane.progress for each in line_ups if not each.competition.is_practice}
                competitions = {each.competition for each in line_ups}
                self._demands[player] = _Demand(line_ups, len(pairings), len(competitions))
                player.on_room = partial(self._use_room, player)
                player.room_changed()

    def _use_room(self, player: Player) -> None:
        for line_up in list(self._demands.get(player, _Demand()).line_ups):
            self._fill(line_up)

    def _fill(self, line_up: LineUp) -> None:
        """Start as many of its matches as its players have room for."""
        competition, lane = line_up.competition, line_up.lane
        if competition.error or competition.sink.behind or line_up.benched or self._gives_way(line_up):
            return
        try:
            # While a crowd connects, play would keep the rest of it out.
            while lane.may_take and not self.runtime.in_a_rush:
                chosen = {}
                for player in line_up.players:
                    if not (connection := self._roomiest(line_up, player)):
                        return
                    chosen[player] = connection
                line_up.start_match(chosen)
                for served in (self._demands[player].line_ups for player in chosen):
                    served[line_up] = served.pop(line_up)
            # A cap lasts as long as the demand, and must cover the last matches too.
            if not lane.left and not competition.matches_at_once:
                self._set_demand(line_up, wanted=False)
        except Exception as error:
            competition.fail(error)

    def _roomiest(self, line_up: LineUp, player: Player) -> Connection | None:
        """The connection that can best take one more match of this pairing, if any can.

        A connection's matches are shared evenly among its pairings, so that a slow opponent starves nobody.
        """
        competition, demand = line_up.competition, self._demands[player]
        only_copy = None if player.supervisor else competition.practising_copy
        if only_copy is not None and demand.pairings:
            return None
        even_share = max(limits.SEATED_MATCHES // max(self.runtime.streams, 1), 1)
        # A gauntlet's reference serves many pairings, whose batches would be tiny within an even share.
        if player.supervisor and self.runtime.seated < limits.SEATED_MATCHES // 2:
            even_share = max(even_share, limits.MATCHES_AT_ONCE)
        cap = min(competition.matches_at_once or even_share, even_share) if player.timed else 1
        cap, kept = _beside_others(competition, demand, cap) if demand.competitions > 1 else (cap, False)
        best, merit = None, (False, 0)
        for connection in player.connections:
            total = min(connection.matches_at_once, cap)
            share = min(-(-total // max(demand.pairings, 1)), connection.width.turns)
            room = min(
                total - kept - len(connection.matches), share - line_up.lane.progress.seated[connection]
            )
            usable = room > 0 and connection.ready and only_copy in (None, connection.instance_id)
            if usable and (not connection.matches, room) > merit:  # An idle copy comes first.
                best, merit = connection, (not connection.matches, room)
        return best


def _beside_others(competition: Competition, demand: _Demand, cap: int) -> tuple[int, bool]:
    """The least cap of a player's tournaments, and whether to keep a seat for one whose turn it is.

    Two busy bots are hardly ever free at once, so without that a tournament could wait for good.
    """
    kept = False
    for line_up in demand.line_ups:
        other = line_up.competition
        if other is not competition and not other.is_practice:
            cap = min(cap, other.matches_at_once or cap)
            its_turn = competition.is_practice or other.last_match < competition.last_match
            kept = kept or (its_turn and _lacks_only_seats(line_up))
    return cap, kept


def _lacks_only_seats(line_up: LineUp) -> bool:
    """Whether its pairing has no match running, and nothing else keeps it from starting one."""
    able = all(player.present for player in line_up.players) and not line_up.benched
    idle = line_up.lane.may_take and not line_up.lane.progress.seated
    return able and idle and not line_up.competition.sink.behind


def _is_rated(competition: Competition) -> bool:
    return competition.sharing != "challenge" and not competition.is_practice


def _load(line_up: LineUp) -> float:
    """Its part of `concurrency`. A line-up that waits on the network takes none."""
    share = 0.0 if line_up.lane.progress.remotes else line_up.process_share
    return share if share == 1 else share / _SHARED_BATCHES_FOR_A_CORE


def _release_processes(line_up: LineUp) -> None:
    for supervisor in line_up.supervisors:
        supervisor.users.discard(line_up)
