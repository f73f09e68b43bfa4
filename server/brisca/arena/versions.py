"""Turns a team's stored version into the spec of a bot that the arena can run."""

from dataclasses import replace
from pathlib import Path

from brisca.config.arena_settings import SubmissionSettings
from brisca.config.spec import BotSpec
from brisca.launching.mounts import real


def as_hosted(spec: BotSpec, unpacked: Path, limits: SubmissionSettings) -> BotSpec:
    """Return the spec with the organiser's resource limits in place of the author's.

    The spec's paths are also moved into `unpacked`, because the arena's folder may have moved since the
    build.
    """
    return replace(
        spec.moved_to(real(unpacked) / Path(spec.dir).name),
        memory=int(limits.memory),
        cpus=limits.cpus,
        cpus_set_by="organiser",
        gpus=0,
        threads=limits.processes,
    )
