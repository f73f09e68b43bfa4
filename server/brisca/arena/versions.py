"""Adapts the stored description of a team's uploaded bot so that the arena can run it."""

from dataclasses import replace
from pathlib import Path

from brisca.config.arena_settings import SubmissionSettings
from brisca.config.spec import BotSpec
from brisca.launching.mounts import real


def as_hosted(spec: BotSpec, unpacked: Path, limits: SubmissionSettings) -> BotSpec:
    """Return a copy of an uploaded bot's `BotSpec` with the organiser's resource limits in place of the
    author's.

    Its paths are also changed to point into `unpacked`, because the arena's folder may have moved since the
    bot was built.
    """
    return replace(
        spec.moved_to(real(unpacked) / Path(spec.dir).name),
        memory=int(limits.memory),
        cpus=limits.cpus,
        cpus_set_by="organiser",
        gpus=0,
        threads=limits.processes,
    )
