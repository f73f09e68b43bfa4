"""Decides whether a match may start now, and on which connections. A referee has one `Seating`.

A lane is the matches of a pairing that have the same bot on each side, and a line-up is the players that fill
the seats of a lane.
"""

from dataclasses import dataclass, field
from functools import partial

from brisca.launching.pool import Pool
from brisca.referee import limits
from brisca.referee.connection import Connection
from brisca.referee.player import Player
from brisca.referee.runtime import Runtime
from brisca.scheduler.play.line_up import LineUp, MatchGroup
from brisca.scheduler.play.pairing_progress import Lane, PairingProgress
from brisca.tournament.schedule import processes_of_a_bot


@dataclass
class _Demand:
    """The series of matches (`LineUp` objects) that are waiting for one bot to have room for more."""

    line_ups: dict[LineUp, None] = field(default_factory=dict)
    """The series of matches, each between two bots, that are waiting for this bot to have room for more.

    The dictionary is used as an ordered set, in the order in which they are served.
    """
    pairings: int = 0
    """How many pairs of bots in tournaments are waiting for this bot to have room. Practice is not counted.
    """
    groups: int = 0


class Seating:
    """Assigns bot processes and remote bots to pairings, and starts matches when the bots can take more."""

    def __init__(self, runtime: Runtime, pool: Pool, remotes: dict[str, Player]) -> None:
        self.runtime = runtime
        self.remotes = remotes
        self.pool = pool
        self._demands: dict[Player, _Demand] = {}

    def is_wanted(self, player: Player) -> bool:
        """Return whether a tournament has matches that are waiting to start with this bot."""
        return player in self._demands and self._demands[player].pairings > 0

    def open(self, group: MatchGroup, progress: PairingProgress) -> bool:
        """Assign bot processes or remote bots to the seats of a pairing, so that its matches can start.

        Each of the two ways of seating the bots gets its own `LineUp`, unless it has one or must wait. The
        result is False if the pool of bot processes could not supply a process that was needed.
        """
        wanting = [lane for lane in progress.lanes if not lane.has_line_up and lane.may_take]
        return all(self._open(group, lane) for lane in sorted(wanting, key=lambda lane: lane.lead))

    def _open(self, group: MatchGroup, lane: Lane) -> bool:
        line_up, progress, players = LineUp(group, lane), lane.progress, group.settings.rules.players
        sides = [lane.sides[seat % 2] for seat in range(players)]
        # A bot needs a process for each seat only if it must not see the others' cards, as a partner or in
        # the other leg of a deal. Otherwise one process plays both seats, and its batches are twice as full.
        apart = processes_of_a_bot(players, progress.pairing.duplicate) > 1
        launched = [(side, seat if apart else 0) for seat, side in enumerate(sides) if not side.spec.remote]
        owner = progress if progress.remotes else group
        supervisors = self.pool.acquire(launched, line_up, owner, may_share=bool(progress.remotes))
        if supervisors is None:
            return False
        line_up.supervisors, processes = supervisors, iter(supervisors)
        for side in sides:
            line_up.seats.append(self.remotes[side.name] if side.spec.remote else next(processes).player)
            line_up.players[line_up.seats[-1]] = side
        group.line_ups[line_up] = None
        lane.has_line_up = True
        self._set_demand(line_up, wanted=True)
        return True

    def review(self, group: MatchGroup) -> None:
        """Bring each series of matches (`LineUp`) in the group up to date.

        Bots that were taken out of play are withdrawn from their matches. A series with no running match
        tries to start some. If it still has none and cannot go on, it is closed, which frees its bot
        processes.
        """
        for line_up in list(group.line_ups):
            line_up.apply_bench()
            if not line_up.running:
                self._fill(line_up)
            present = all(player.supervisor or player.present for player in line_up.players)
            if not line_up.running and not (present and line_up.lane.may_take and not line_up.benched):
                self._close(line_up)

    def close_all(self, group: MatchGroup) -> None:
        """Cancel all the group's running matches without reporting them, and free their bot processes."""
        for line_up in list(group.line_ups):
            self._close(line_up)

    def _close(self, line_up: LineUp) -> None:
        self._set_demand(line_up, wanted=False)
        line_up.call_off()
        for supervisor in line_up.supervisors:
            supervisor.users.pop(line_up, None)
        del line_up.group.line_ups[line_up]
        line_up.lane.has_line_up = False

    def _set_demand(self, line_up: LineUp, *, wanted: bool) -> None:
        for player in line_up.players:
            line_ups = self._demands.pop(player, _Demand()).line_ups
            line_ups.setdefault(line_up) if wanted else line_ups.pop(line_up, None)
            if line_ups:
                pairings = {each.lane.progress for each in line_ups if not each.group.is_practice}
                groups = {each.group for each in line_ups}
                self._demands[player] = _Demand(line_ups, len(pairings), len(groups))
                player.on_room = partial(self._use_room, player)
                player.room_changed()

    def _use_room(self, player: Player) -> None:
        for line_up in list(self._demands.get(player, _Demand()).line_ups):
            self._fill(line_up)

    def _fill(self, line_up: LineUp) -> None:
        """Start as many matches of the series `line_up` as its bots' connections can take now."""
        group, lane = line_up.group, line_up.lane
        if group.error or group.sink.behind or line_up.benched:
            return
        try:
            # No match starts while a crowd of bots is connecting, because play would delay the rest of the
            # crowd.
            while lane.may_take and not self.runtime.in_a_rush:
                chosen = {}
                for player in line_up.players:
                    if not (connection := self._roomiest(line_up, player)):
                        return
                    chosen[player] = connection
                line_up.start_match(chosen)
                for served in (self._demands[player].line_ups for player in chosen):
                    served[line_up] = served.pop(line_up)
            # `matches_at_once` is enforced only for line-ups that are in a player's demand, so a line-up with
            # that limit stays there even when it has no match left to start.
            if not lane.left and not group.matches_at_once:
                self._set_demand(line_up, wanted=False)
        except Exception as error:
            group.fail(error)

    def _roomiest(self, line_up: LineUp, player: Player) -> Connection | None:
        """Return the bot's connection that can best take one more match of the series `line_up`, or None.

        A connection can play a limited number of matches at once. That number is shared evenly among the
        series that use it, so that matches against one slow opponent cannot fill it.
        """
        group, demand = line_up.group, self._demands[player]
        only_copy = None if player.supervisor else group.practising_copy
        if only_copy is not None and demand.pairings:
            return None
        even_share = max(limits.SEATED_MATCHES // max(self.runtime.streams, 1), 1)
        # A gauntlet's reference bot plays in many pairings, whose batches would be tiny if it had only an
        # even share of the seats.
        if player.supervisor and self.runtime.seated < limits.SEATED_MATCHES // 2:
            even_share = max(even_share, limits.MATCHES_AT_ONCE)
        cap = min(group.matches_at_once or even_share, even_share) if player.timed else 1
        cap, kept = _beside_others(group, demand, cap) if demand.groups > 1 else (cap, False)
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


def _beside_others(group: MatchGroup, demand: _Demand, cap: int) -> tuple[int, bool]:
    """Limit the matches of a bot that several tournaments or practice sessions want at the same time.

    The result is a pair. The first item is the most matches that the bot may play at once, which is the
    lowest of `cap` and the other tournaments' limits. The second says whether the tournament or session
    `group` must stay one match below that limit, to let another tournament start one. A match needs room with
    both its bots at the same moment, so the other tournament could otherwise wait for ever.
    """
    kept = False
    for line_up in demand.line_ups:
        other = line_up.group
        if other is not group and not other.is_practice:
            cap = min(cap, other.matches_at_once or cap)
            its_turn = group.is_practice or other.last_match < group.last_match
            kept = kept or (its_turn and _lacks_only_seats(line_up))
    return cap, kept


def _lacks_only_seats(line_up: LineUp) -> bool:
    """Return whether a pairing has no match running, and could start one if its bots were less busy."""
    able = all(player.present for player in line_up.players) and not line_up.benched
    idle = line_up.lane.may_take and not line_up.lane.progress.seated
    return able and idle and not line_up.group.sink.behind
