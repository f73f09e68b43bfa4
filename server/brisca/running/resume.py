"""Resumes a stored tournament, after making any changes that the organiser asked for, such as a new bot."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from brisca.config.options import Listening
from brisca.errors import UsageError
from brisca.event_loop import run_loop
from brisca.records.folder import Folder
from brisca.records.log import referee_log
from brisca.records.recorder import Recorder
from brisca.referee.listening import check_listening
from brisca.results.summary import Summary, summarise
from brisca.running.playing import Host
from brisca.scheduler.this_machine import open_this_machine
from brisca.scheduler.workers.base import OpenWorkforce
from brisca.tournament.corrections import Corrections, Corrector, refuse_changed
from brisca.tournament.preflight import FailedToStart
from brisca.tournament.relocation import follow_move
from brisca.tournament.runner import Runner


def resume(
    folder: Folder, corrections: Corrections, listening: Mapping[str, Any], host: Host, *, keep_going: bool
) -> Summary:
    with folder.open() as store:
        if store.is_arena():
            path = folder.path
            raise UsageError(f"{path} is an arena's folder. Its tournaments go on with: brisca serve {path}")
    with folder.locked(), folder.open(write=True) as store, host.pages(folder), ExitStack() as stack:
        keep_going = keep_going or store.tournament().options.keep_going
        corrector = Corrector(store, folder, corrections, keep_going=keep_going)

        def amend() -> tuple[list[str], Summary]:
            messages = follow_move(store) + corrector.apply()
            tournament = store.tournament()
            summary = summarise(store, tournament, running=False)
            if summary.state != "finished":
                refuse_changed(store.entrants(tournament.id), before_build=True)
                relied_on = "address" in listening or bool(store.token_hashes())
                usable = _usable(replace(tournament.options.listening, **listening), relied_on)
                changes = {"listening": usable, "keep_going": keep_going}
                store.update_tournament(tournament.id, tournament.options.model_copy(update=changes))
            return messages, summary

        # The corrections are first made as a trial and rolled back, so that nothing changes unless the bots
        # that they add or replace can start.
        open_workforce: OpenWorkforce = open_this_machine
        with referee_log(folder.log) as log, Recorder(store) as recorder:
            with store.undone():
                to_play = amend()[1].state != "finished"
                runner = Runner(store, store.tournament().id, recorder, log, host.listener)
            if to_play:
                bots = [entrant.spec for entrant in runner.schedule.entrants]
                open_workforce = stack.enter_context(
                    host.workforce(bots, runner.settings, runner.tournament.options)
                )
            if to_play and corrector.newcomers:
                tried = run_loop(host.try_out(folder, runner, corrector.newcomers, open_workforce))
                if failures := {entrant: why for entrant, why in tried.items() if why}:
                    raise UsageError(f"{FailedToStart(failures).causes}\nNothing has been changed.")
        with store.transaction():
            messages, summary = amend()
            corrector.issue_tokens()
        if summary.state == "finished":
            messages.append("Nothing is left to play.")
        for message in messages:
            host.listener.say(message)
        return summary if summary.state == "finished" else host.play(folder, store, open_workforce)


def _usable(listening: Listening, relied_on: bool) -> Listening:
    """Return the stored network settings `listening` if the referee can still listen with them.

    Otherwise return the default, which is a free local port. If the user or a remote bot depends on the
    stored address (`relied_on`), raise UsageError instead.
    """
    try:
        check_listening(listening)
    except UsageError:
        if relied_on:
            raise
        return Listening()
    return listening
