import subprocess

import pytest

from tests.arena.hosting import HostingArena
from tests.arena.support import environment
from tests.e2e.support import BRISCA
from tests.kits import projects


@pytest.mark.slow
@pytest.mark.timeout(1500)
def test_every_starter_is_built_by_an_arena_and_plays_with_no_fault(tmp_path, require):
    # The slowest builds go first, since only two are built at once.
    languages = sorted(projects.LANGUAGES, key=lambda language: language not in ("rust", "cpp"))
    for language in languages:
        require(language)
    with HostingArena(tmp_path / "arena", submissions='build_time = "20m"') as arena:
        commands = []
        for language, token in zip(languages, arena.register(*languages), strict=True):
            words = [BRISCA, "submit", projects.new_project(language, tmp_path)]
            env, pipe = environment(arena.address, token), subprocess.PIPE
            commands.append(subprocess.Popen(words, env=env, stdout=pipe, stderr=pipe, text=True))
            next(line for line in commands[-1].stderr if "The arena has the bot" in line)
        for command in commands:
            printed, said = command.communicate()
            assert (command.returncode, printed) == (0, "1\n"), said
        matches = arena.finish(arena.create(matches=4))
    assert [list(match.faults) for match in matches] == [[0, 0]] * 84
    assert all(match.moves >= 40 for match in matches)
