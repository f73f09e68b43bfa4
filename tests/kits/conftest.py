import functools
import os
import shutil
from pathlib import Path

import pytest

from tests.kits import projects
from tests.kits.wayward import build_wayward

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


@pytest.fixture(scope="session")
def require():
    def require(name):
        if missing := projects.missing_programs(name):
            stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            stop(f"{name} needs {', '.join(missing)}")

    return require


@pytest.fixture(scope="session")
def project(tmp_path_factory, require):
    """A language's new project, or a copy of an example. Tests share it, and so its build."""
    parent = tmp_path_factory.mktemp("kits") / "mis bots ñ"

    @functools.cache
    def project(name):
        require(name)
        if name in projects.LANGUAGES:
            return projects.new_project(name, parent)
        return shutil.copytree(EXAMPLES / name, parent / name)

    yield project
    # pytest would keep these gigabytes for three runs.
    shutil.rmtree(parent, ignore_errors=True)


@pytest.fixture(scope="session")
def wayward(project):
    @functools.cache
    def wayward(language):
        starter = project(language)
        return build_wayward(language, starter, starter.with_name(f"wayward-{language}"))

    return wayward


@pytest.fixture
def start():
    started = []

    def start(folder, **variables):
        started.append(projects.start(folder, **variables))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()
        process.stderr.close()
