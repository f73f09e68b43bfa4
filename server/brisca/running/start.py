"""Starts a new tournament, or a dry run of a tournament."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from brisca.config.flags import LISTENING_FLAGS, SETTING_FLAGS, listening_from, overrides_from
from brisca.config.naming import name_key
from brisca.config.options import DuelOptions, Listening, Options
from brisca.config.values import shown, suggestion
from brisca.errors import UsageError
from brisca.event_loop import run_loop
from brisca.launching.sandbox import check_sandbox
from brisca.records import database
from brisca.referee.listening import check_listening
from brisca.results.summary import Summary
from brisca.running.playing import Host
from brisca.scheduler.dry_run import DryRun, run_dry
from brisca.text import count
from brisca.tournament.create import choose_tokens, create_database, new_folder
from brisca.tournament.plan import load_plan, unpack_plan
from brisca.tournament.preflight import FailedToStart


def start(
    bots: Sequence[str],
    overrides: Mapping[str, Any],
    listening: Mapping[str, Any],
    host: Host,
    out: Path | None,
    *,
    references: Sequence[str] = (),
    variables: Sequence[str] = (),
    keep_going: bool = False,
    debug: str | None = None,
    duel: DuelOptions | None = None,
    dry_run: bool = False,
) -> Summary | DryRun:
    """Create a tournament and play it to its end, or with `dry_run` only try its bots. Return the outcome.

    `overrides` holds the tournament settings that were given as flags, nested as in the tournament file.
    `listening` holds the flags that say where and how the referee accepts connections. Mistakes in the
    arguments raise UsageError before anything is played.
    """
    if dry_run and host.cluster is not None:
        raise UsageError("--dry-run tries the bots on this machine, so leave out --cluster.")
    plan = load_plan(
        bots,
        overrides,
        references=references,
        variables=variables,
        keep_going=keep_going or dry_run,
        duel=duel is not None,
    )
    launched = {name_key(bot.name): bot.name for bot in plan.bots if not bot.remote}
    if debug is not None and name_key(debug) not in launched:
        raise UsageError(
            f"--debug names a launched bot, and {debug} is none of: {', '.join(launched.values())}."
        )
    file, debug = str(plan.file) if plan.file else None, debug and launched[name_key(debug)]
    options = Options(
        listening=Listening(**listening), keep_going=keep_going, file=file, debug=debug, duel=duel
    )
    check_listening(options.listening)
    if plan.settings.sandbox and host.cluster is None:
        require_sandbox()
    tokens = choose_tokens(plan.bots, {})
    folder_name = f"{plan.settings.name}-dry-run" if dry_run else plan.settings.name
    with new_folder(out, folder_name, tokens) as folder, ExitStack() as stack:
        plan = unpack_plan(plan, folder.unpacked, keep_going=keep_going or dry_run)
        open_workforce = stack.enter_context(host.workforce(plan.bots, plan.settings, options))
        for message in plan.messages:
            host.listener.say(message)
        if dry_run:
            size = count(len(plan.bots), "bot")
            host.listener.say(f"Trying {size}. No result is stored; the logs go to {folder.path}")
            return run_loop(run_dry(plan, options, folder))
        with host.pages(folder):
            create_database(folder, plan.settings, plan.bots, options, tokens)
            try:
                with folder.open(write=True) as store:
                    return host.play(folder, store, open_workforce)
            except FailedToStart:
                # Nothing was played, so the database is removed to let the same command be given again. The
                # logs are kept.
                database.remove(folder.database)
                for bot in (bot for bot in plan.bots if bot.remote and not bot.token_file):
                    folder.token_file(bot.name).unlink()
                raise


def require_sandbox() -> None:
    try:
        check_sandbox()
    except UsageError as error:
        raise UsageError(
            f"Nothing was run, because these bots are to play in the sandbox. {error}\n"
            "If you trust every bot with your files and with the deals, add --no-sandbox, "
            "or write sandbox = false in the tournament file."
        ) from None


def start_from_keywords(bots: Any, out: Any, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Run a tournament from the arguments of `brisca.run_tournament`, and return its results as JSON data."""
    hosting, own = ("cluster", "web", "show_private"), ("keep_going", "debug", "dry_run")
    known = [
        *(flag.keyword for flag in (*SETTING_FLAGS, *LISTENING_FLAGS)),
        *hosting,
        *own,
        "reference",
        "env",
    ]
    if unknown := next((keyword for keyword in keywords if keyword not in known), None):
        raise UsageError(f"{unknown} is not a flag of `brisca run`.{suggestion(unknown, known)}")
    host = Host(**{name: keywords[name] for name in hosting if name in keywords})
    more = {name: keywords[name] for name in own if name in keywords}
    more["references"] = _specs(keywords.get("reference") or ())
    more["variables"] = _specs(keywords.get("env") or ())
    overrides, listening = overrides_from(keywords), listening_from(keywords)
    return start(_specs(bots), overrides, listening, host, Path(out) if out else None, **more).to_json()


def _specs(bots: Any) -> list[str]:
    """Return `bots` as a list of strings. A single string or path counts as a list of one."""
    if isinstance(bots, Mapping):
        raise UsageError(f"Give a list of texts, each as on the command line, not {shown(bots)}.")
    return [os.fsdecode(bot) for bot in ([bots] if isinstance(bots, str | os.PathLike) else bots)]
