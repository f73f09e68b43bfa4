"""A team's stored version, as a bot that can be run."""

from dataclasses import replace
from pathlib import Path

from brisca.config.arena_settings import SubmissionSettings
from brisca.config.spec import BotSpec
from brisca.launching.mounts import real


def as_hosted(spec: BotSpec, unpacked: Path, limits: SubmissionSettings) -> BotSpec:
    """With the organiser's limits in place of the author's, in the arena's folder wherever that is now."""
    return replace(
        spec.moved_to(real(unpacked) / Path(spec.dir).name),
        memory=int(limits.memory),
        cpus=limits.cpus,
        cpus_set_by="organiser",
        gpus=0,
        threads=limits.processes,
    )
