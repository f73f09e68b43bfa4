"""Works out the CPUs and GPUs that bots need on a cluster's node, and whether any node has them."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from brisca.config.options import Options
from brisca.config.settings import Settings
from brisca.config.spec import BotSpec
from brisca.errors import UsageError
from brisca.formats import may_meet

_LEAST_CPUS = 0.1
"""The fewest CPUs that a task reserves. It is above zero because the referee runs in the same task."""


class Need(NamedTuple):
    """The CPUs and GPUs that a task reserves on its node."""

    cpus: float
    gpus: float

    def __str__(self) -> str:
        cpus = "1 CPU" if self.cpus == 1 else f"{self.cpus:g} CPUs"
        gpus = "1 GPU" if self.gpus == 1 else f"{self.gpus:g} GPUs"
        return f"{cpus} and {gpus}" if self.gpus else cpus


class Node(NamedTuple):
    """A machine of the cluster, with what it offers."""

    id: str
    host: str
    cpus: float
    gpus: float

    @property
    def name(self) -> str:
        return node_name(self.host, self.id)

    def meets(self, need: Need) -> bool:
        return need.cpus <= self.cpus and need.gpus <= self.gpus


def node_name(host: str, node_id: str) -> str:
    return f"{host}/{node_id[:8]}"


def need_of(*bots: BotSpec) -> Need:
    """Return the CPUs and GPUs that a task must reserve for these bots.

    Opponents think in turn, so they share their CPUs. Their GPUs are added up, because each bot keeps its
    model on a GPU all the time.

    >>> print(need_of(BotSpec("a", "house", cpus=4, gpus=0.5), BotSpec("b", "house", gpus=1)))
    4 CPUs and 2 GPUs
    """
    cpus, gpus = max(_LEAST_CPUS, *(bot.cpus for bot in bots)), sum(bot.gpus for bot in bots)
    # Ray accepts a fractional amount only if it is less than one.
    return Need(*(amount if amount <= 1 else math.ceil(amount) for amount in (cpus, gpus)))


def refuse_unsuited(bots: Sequence[BotSpec], settings: Settings, options: Options) -> None:
    """Raise UsageError if the tournament needs something that no cluster offers, such as remote bots."""
    if remote := [bot.name for bot in bots if bot.remote]:
        raise UsageError(
            f"A remote bot cannot play on a cluster, where each bot is started beside its referee: "
            f"{', '.join(remote)}. Enter its program instead, or leave out --cluster."
        )
    if options.debug:
        raise UsageError(
            f"--debug gives {options.debug} this terminal, which no node has. Leave out --cluster."
        )
    if not options.keep_going and (why := _without_gpus(bots, settings)):
        raise UsageError(why)


def refuse_unmet(
    bots: Sequence[BotSpec], settings: Settings, nodes: Sequence[Node], *, keep_going: bool = False
) -> None:
    """Raise UsageError if none of these nodes has the CPUs or GPUs for some bot or pairing.

    With `keep_going`, no error is raised for a single bot that needs more than any node has. That bot is
    taken out of play later.
    """
    if not nodes:
        raise UsageError("No node of the cluster offers a CPU. Start a worker node, and try again.")
    bots = [bot for bot in bots if not (keep_going and unmet([bot], settings, nodes))]
    for group in itertools.chain(((bot,) for bot in bots), _kinds_of_pairing(bots, settings)):
        if why := unmet(group, settings, nodes):
            raise UsageError(why)


def unmet(bots: Sequence[BotSpec], settings: Settings, nodes: Sequence[Node]) -> str | None:
    """Return why one bot, or two together, cannot play on any of these nodes, or None if they can."""
    need = need_of(*bots)
    if any(node.meets(need) for node in nodes):
        return _without_gpus(bots, settings)
    offers = sorted({Need(node.cpus, node.gpus) for node in nodes}, reverse=True)
    return (
        f"{' against '.join(bot.name for bot in bots)} needs {need} on one node, and the nodes have: "
        f"{'; '.join(map(str, offers))}. Lower `cpus` or `gpus`, or add a node that has enough."
    )


def _without_gpus(bots: Sequence[BotSpec], settings: Settings) -> str | None:
    if settings.sandbox and (greedy := [bot.name for bot in bots if bot.gpus]):
        return (
            f"The sandbox has no GPU devices, so it cannot meet the `gpus` of {', '.join(greedy)}. "
            "Set gpus = 0, or add --no-sandbox."
        )
    return None


def _kinds_of_pairing(bots: Sequence[BotSpec], settings: Settings) -> Iterable[tuple[BotSpec, BotSpec]]:
    alike: dict[object, list[BotSpec]] = {}
    for bot in bots:
        alike.setdefault((bot.cpus, bot.gpus, bot.reference), []).append(bot)
    pairs = itertools.combinations((bot for kind in alike.values() for bot in kind[:2]), 2)
    return (pair for pair in pairs if may_meet(settings, *pair))
