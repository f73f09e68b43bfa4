"""`brisca new`, from a checkout and from a wheel."""

import io
import os
import shlex
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from brisca.errors import BriscaError, UsageError
from brisca.new_bot import TEMPLATES, write_project
from brisca.web.arena import downloads
from tests.e2e.support import brisca

ROOT = Path(__file__).parents[2]


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


@pytest.mark.parametrize("language", TEMPLATES)
def test_a_project_has_its_strategy_and_the_protocol(language, tmp_path):
    strategy = write_project(language, tmp_path)
    assert "choose" in strategy.read_text().lower()
    assert (tmp_path / "bot.toml").is_file()
    readme = (tmp_path / "README.md").read_text()
    assert readme.count("\n") == 10
    assert all(name in readme and (tmp_path / name).is_file() for name in TEMPLATES[language][2:])
    protocol = contents(ROOT / "proto/brisca/v1")
    assert contents(tmp_path / "proto/brisca/v1") == {
        name: protocol[name] for name in ("game.proto", "match.proto", "referee.proto")
    }


def test_the_printed_command_names_the_folder(tmp_path):
    printed = brisca("new", "python", "a=my bot", cwd=tmp_path).stdout
    assert shlex.split(printed.splitlines()[1])[2:] == ["brisca", "run", "./a=my bot", "house:greedy"]


def test_an_unknown_language_gets_the_list(tmp_path):
    assert "python, typescript, go" in brisca("new", "cobol", tmp_path / "bot", status=2).stderr
    assert not (tmp_path / "bot").exists()


@pytest.mark.parametrize("name", ["main.go", "kit"])
def test_nothing_is_written_if_a_file_is_in_the_way(name, tmp_path):
    (tmp_path / name).write_text("mine")
    with pytest.raises(UsageError, match=name):
        write_project("go", tmp_path)
    assert contents(tmp_path) == {name: b"mine"}


def test_a_dangling_link_is_not_written_through(tmp_path):
    (tmp_path / "bot.py").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(UsageError, match=r"bot\.py"):
        write_project("python", tmp_path)
    assert os.listdir(tmp_path) == ["bot.py"]


@pytest.mark.parametrize("readme", ["README.md", "Readme.txt"])
def test_the_authors_own_readme_and_test_are_kept(tmp_path, readme):
    mine = {readme: b"mine", "test_bot.py": b"mine", "notes.txt": b"mine"}
    for name, content in mine.items():
        (tmp_path / name).write_bytes(content)
    assert write_project("python", tmp_path).is_file()
    assert mine.items() < contents(tmp_path).items()
    assert [name for name in os.listdir(tmp_path) if name.lower().startswith("readme")] == [readme]


def test_a_failed_write_leaves_nothing(tmp_path):
    with pytest.raises(BriscaError, match="Cannot write"):
        write_project("go", tmp_path / "bots" / ("x" * 300))
    assert os.listdir(tmp_path) == []


def test_lock_files_name_no_mirror():
    assert '"resolved"' not in (ROOT / "clients/typescript/package-lock.json").read_text()
    lines = (ROOT / "clients/rust/Cargo.lock").read_text().splitlines()
    assert {line for line in lines if "://" in line} == {
        'source = "registry+https://github.com/rust-lang/crates.io-index"'
    }


@pytest.mark.slow
def test_a_littered_checkout_and_its_wheel_write_the_same_projects(tmp_path):
    checkout = tmp_path / "checkout"
    for name in ("server", "clients", "proto", "docs", "tests/rules"):
        shutil.copytree(ROOT / name, checkout / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in (".gitignore", "LICENSE", "README.md", "hatch.toml", "pyproject.toml"):
        shutil.copy(ROOT / name, checkout)
    for template in TEMPLATES.values():
        for line in (checkout / template.source / ".gitignore").read_text().split():
            litter = checkout / template.source / line.strip("/")
            litter.mkdir(exist_ok=True)
            (litter / "litter").touch()

    with tarfile.open(hatch("sdist", checkout)) as sdist:
        sdist.extractall(tmp_path / "sdist", filter="data")
    with zipfile.ZipFile(hatch("wheel", *(tmp_path / "sdist").iterdir())) as wheel:
        assert not [name for name in wheel.namelist() if name.endswith("litter")]
        assert {name.split("/")[0] for name in wheel.namelist() if ".dist-info" not in name} == {
            "brisca",
            "brisca_bot",
        }
        wheel.extractall(tmp_path / "installed")
        with zipfile.ZipFile(io.BytesIO(downloads.wheel())) as arenas_wheel:
            assert sorted(arenas_wheel.namelist()) == sorted(wheel.namelist())

    for language in TEMPLATES:
        write_project(language, tmp_path / "expected" / language)
    script = "from brisca.new_bot import *\nfor each in TEMPLATES: write_project(each, Path('made', each))"
    for packages in (tmp_path / "installed", checkout / "server"):
        # -S keeps this checkout's own package out of reach.
        subprocess.run([sys.executable, "-S", "-c", script], cwd=packages, check=True)
        assert contents(packages / "made") == contents(tmp_path / "expected")


def hatch(target, source):
    command = [sys.executable, "-m", "hatchling", "build", "--target", target]
    done = subprocess.run(command, cwd=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    (built,) = (source / "dist").iterdir()
    return built
