"""One flag for each setting of a tournament, for the commands that share them."""

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Annotated, Any, overload

import typer

Command = Callable[..., Any]

# The key in the tournament file, the flag, what follows it (nothing for a switch), and the help.
_SETTINGS = (
    ("name", "--name", "TEXT", "The tournament's name."),
    ("schedule", "--schedule", "KIND", "round-robin (default), or gauntlet: bots meet only the references."),
    ("matches", "--matches", "N", "Matches for each pairing. Default: 100."),
    ("seed", "--seed", "TEXT", "Makes the deals repeatable. Default: random."),
    ("deals", "--deals", "KIND", "auto (default), duplicate or independent."),
    ("concurrency", "--concurrency", "N", "Line-ups of processes that play at once. Default: the cores."),
    ("cpus", "--cpus", "N", "Cores for each launched bot. The sandbox holds it to them. Default: 1."),
    ("matches_at_once", "--matches-at-once", "N", "Caps every connection. Default: what the bot asks for."),
    ("rules.players", "--players", "N", "2 (default), or 4: each bot fills both seats of a side."),
    ("rules.rounds_to_win", "--rounds-to-win", "N", "Rounds that win a match. Default: 3."),
    ("rules.exchange", "--exchange/--no-exchange", "", "Allow a swap for the face-up card. Default: on."),
    ("rules.black_hand", "--black-hand/--no-black-hand", "", "Allow the Black Hand. Default: off."),
    ("clock.move", "--move-time", "TIME", "Free time for a move: 250ms, 2m, or none. Default: 1s."),
    ("clock.bank", "--bank", "TIME", "A seat's reserve for the whole match. Default: 10s."),
    ("clock.lag", "--lag", "TIME", "Not charged on each turn of a remote bot. Default: 0s."),
    ("clock.startup", "--startup-time", "TIME", "For a launched bot to say hello. Default: 30s."),
    ("clock.join", "--join-time", "TIME", "How long to wait for a remote bot. Default: 5m."),
    ("faults.strikes", "--strikes", "N", "Faults forgiven for each seat and match. Default: 0."),
    ("faults.bench_after", "--bench-after", "N", "Failures in a row that bench a bot; 0: never. Default: 5."),
    ("sandbox", "--sandbox", "", "Run each launched bot under bubblewrap."),
)
_FLAGS = {key: flag.partition("/")[0] for key, flag, _, _ in _SETTINGS}


@overload
def with_settings(command: Command, /) -> Command: ...
@overload
def with_settings(
    *, without: Collection[str] = (), only: Collection[str] = ()
) -> Callable[[Command], Command]: ...
def with_settings(
    command: Command | None = None, /, *, without: Collection[str] = (), only: Collection[str] = ()
) -> Command:
    """Add the flags to a command, which takes them as `overrides`.

    Those hold only what the user gave, checked, nested as in the tournament file, with times in seconds.
    `without` and `only` name flags, such as "--schedule".
    """
    if unknown := {*without, *only} - {*_FLAGS.values()}:
        raise ValueError(f"No such flags: {sorted(unknown)}")
    if command is None:
        return lambda command: _add_flags(command, {*(only or _FLAGS.values())} - {*without})
    return _add_flags(command, _FLAGS.values())


def _add_flags(command: Command, flags: Collection[str]) -> Command:
    added = {
        key: inspect.Parameter(
            "setting_" + key.replace(".", "_"),
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[
                str | None if metavar else bool | None,
                typer.Option(flag, metavar=metavar or None, help=text, show_default=False),
            ],
        )
        for key, flag, metavar, text in _SETTINGS
        if _FLAGS[key] in flags
    }

    @functools.wraps(command)
    def run(*arguments: Any, **options: Any) -> Any:
        given = {key: options.pop(parameter.name, None) for key, parameter in added.items()}
        return command(*arguments, **options, overrides=_overrides(given))

    signature = inspect.signature(command, eval_str=True)
    parameters = [*(own for own in signature.parameters.values() if own.name != "overrides"), *added.values()]
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _overrides(given: dict[str, Any]) -> dict[str, Any]:
    from brisca.config.settings import Settings
    from brisca.config.values import dotted, validated

    values: dict[str, Any] = {}
    for key, value in given.items():
        if value is not None:
            table, _, name = key.rpartition(".")
            (values.setdefault(table, {}) if table else values)[name] = value
    labels = {**_FLAGS, "clock": "--move-time and --bank"}
    checked = validated(Settings, values, label=lambda place: labels[dotted(place)])
    return checked.model_dump(exclude_unset=True)
