"""Plays a class's tournament to its end, for `brisca grade`.

A student's broken bot does not stop the tournament. If this machine is to blame for a bot's failure, that
student is left ungraded.
"""

import tempfile
from pathlib import Path

from brisca.config.bot_toml import BotKeys
from brisca.config.files import read_toml
from brisca.config.run_line import split
from brisca.config.settings import Settings
from brisca.config.spec import Entrant
from brisca.errors import BriscaError
from brisca.grading.roster import Roster
from brisca.grading.rows import one_line
from brisca.launching.build_trouble import BuildTrouble
from brisca.launching.finding.candidates import KITS
from brisca.launching.supervisor import LATE_HELLO
from brisca.new_bot import TEMPLATES, template_files, write_project
from brisca.records.folder import Folder
from brisca.records.store import Store
from brisca.results.marks import NO_MARK
from brisca.results.summary import progress_of
from brisca.running.playing import Host
from brisca.running.start import start
from brisca.scheduler.dry_run import DryRun
from brisca.scheduler.this_machine import open_this_machine
from brisca.text import count
from brisca.tournament.corrections import Corrections, Corrector
from brisca.tournament.preflight import FailedToStart

_NO_MARKS = "No marks were written. Fix that, and run the same command again."


def play_class(folder: Folder, store: Store, roster: Roster, host: Host) -> None:
    """Play all the remaining matches of the tournament that grades a class of students.

    The caller must hold the folder's lock. Raises BriscaError if one of the teacher's own bots, which the
    students play against, fails.
    """
    number = store.tournament().id
    benched_before = {entrant.name for entrant in store.entrants(number) if entrant.benched}
    _play_to_the_end(folder, store, host)
    # A crowded machine may have kept a bot from starting in time, so it gets one more try after play.
    late = [
        entrant.spec
        for entrant in store.entrants(number)
        if (entrant.benched or "").startswith(LATE_HELLO) and entrant.name not in benched_before
    ]
    if late:
        host.listener.say(f"Trying once more the {count(len(late), 'bot')} that did not start in time...")
        Corrector(store, folder, Corrections(entries=late), keep_going=True).apply()
        _play_to_the_end(folder, store, host)
    if reference := next((one for one in store.entrants(number) if one.reference and one.benched), None):
        raise BriscaError(f"The reference {reference.name} was benched: {reference.benched}\n{_NO_MARKS}")
    _test_toolchains(folder, store, roster, host)


def _bench(store: Store, entrant: Entrant, reason: str) -> None:
    store.update_entrant(store.tournament().id, entrant.number, "benched", reason)


def _play_to_the_end(folder: Folder, store: Store, host: Host) -> None:
    tournament = store.tournament()
    while progress_of(store, tournament)[0] != "finished":
        entrants = {entrant.name: entrant for entrant in store.entrants(tournament.id)}
        try:
            host.play(folder, store, open_this_machine)
        except BuildTrouble as trouble:
            if trouble.bot not in entrants or entrants[trouble.bot].reference:
                raise
            cause = str(trouble).partition("\n")[0]
            host.listener.say(f"{cause} The others go on.")
            _bench(
                store, entrants[trouble.bot], f"{NO_MARK}of trouble on the machine that graded it. {cause}"
            )
        except FailedToStart as failed:
            if references := {one: why for one, why in failed.failures.items() if one.reference}:
                raise BriscaError(f"{FailedToStart(references).causes}\n{_NO_MARKS}") from None
            for entrant, why in failed.failures.items():
                started_before = entrants[entrant.name].program is not None
                _bench(
                    store,
                    entrant,
                    f"{NO_MARK}the bot has started before, but now {why}" if started_before else why,
                )


def _test_toolchains(folder: Folder, store: Store, roster: Roster, host: Host) -> None:
    """Check that this machine can build bots in each language in which every student's bot failed to start.

    The test builds and runs the language's starter project. If that fails too, the machine is to blame, and
    those students are left ungraded.
    """
    tournament = store.tournament()
    everyone = store.entrants(tournament.id)
    for language in (kit.language for kit in KITS if kit.language not in roster.working_kits):
        build = _usual_build(language)
        users = [one for one in everyone if one.spec.build == build and not one.spec.problem]
        failed_ones = [one for one in users if one.benched and not one.benched.startswith(NO_MARK)]
        if not failed_ones or any(one.program is not None for one in users):
            continue
        host.listener.say(
            f"No {language} bot started. Building the {language} template, to test this machine..."
        )
        if failure := _template_failure(language, tournament.settings):
            for entrant in failed_ones:
                _bench(
                    store,
                    entrant,
                    f"{NO_MARK}this machine cannot run the {language} template either. {failure}",
                )
        else:
            roster.working_kits.append(language)
            roster.write(folder)


def _usual_build(language: str) -> tuple[str, ...]:
    recipe = template_files(TEMPLATES[language])[Path("bot.toml")]
    return tuple(split(BotKeys.model_validate(read_toml(recipe)).build, str(recipe.parent)))


def _template_failure(language: str, settings: Settings) -> str | None:
    """Try the unmodified starter bot of `language` on this machine, and return why it failed, or None."""
    overrides = settings.model_dump(include={"sandbox", "registries"}, exclude_none=True) | {"matches": 2}
    with tempfile.TemporaryDirectory(prefix="brisca-template-") as scratch:
        write_project(language, project := Path(scratch, language))
        try:
            found = start(
                [str(project), "house:random"], overrides, {}, Host(), Path(scratch, "out"), dry_run=True
            )
        except BuildTrouble as trouble:
            return str(trouble).partition("\n")[0]
    assert isinstance(found, DryRun)
    return one_line(found.broken[language]) if language in found.broken else None
