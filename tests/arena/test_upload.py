"""What `brisca submit` sends."""

import random
import subprocess
import tarfile

import pytest

from brisca.arena.git_files import files_for_git
from brisca.arena.upload import packed
from brisca.cli.render.submission import say_what_is_sent
from brisca.errors import UsageError
from tests.launch.support import write


def sent(path):
    with packed(path) as (file, _):
        file.seek(0)
        with tarfile.open(fileobj=file) as archive:
            return {one.name: one.linkname or archive.extractfile(one).read().decode() for one in archive}


def tree(folder, *names, **texts):
    for name in names:
        write(folder / name, name)
    for name, text in texts.items():
        write(folder / name / ".gitignore", text)


def git(folder, *words):
    return subprocess.run(["git", *words], cwd=folder, check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize("in_repository", [False, True])
def test_a_folder_is_sent_without_what_git_ignores_and_what_is_not_the_bots(tmp_path, in_repository):
    kept = ["bot.toml", "bot.py", "data/keep.log", "data/deep/build", "src/target/mod.rs", "nets/keep.npz"]
    left = ["a.log", "data/b.log", "target/x", "data/secret.txt", "build/keep.log", "nets/old.npz"]
    left += [".brisca/x", "env/pyvenv.cfg", "env/lib/a.py", "runs/1/brisca.db", "runs/1/tokens/a.token"]
    if in_repository:
        git(tmp_path, "init")
        write(tmp_path / ".gitignore", "*.key\n")
        left.append("from-above.key")
    tree(tmp_path / "bot", *kept, *left, data="!keep.log\nsecret.txt\n")
    (tmp_path / "bot" / ".gitignore").write_text(
        "*.log\r\n/target\r\nbuild/\r\n!build/keep.log\r\nnets/**\r\n!nets/keep.npz\r\n", "utf-8-sig"
    )
    assert sorted(sent(tmp_path / "bot")) == sorted([*kept, ".gitignore", "data/.gitignore"])


def test_in_a_repository_git_says_what_is_sent(tmp_path):
    tree(
        tmp_path,
        "bot.toml",
        "weights.json",
        "other.json",
        ".env",
        "gone.py",
        "año 1.py",
        "lib/a.py",
        "lib/b.o",
    )
    write(tmp_path / ".gitignore", "*.json\n")
    for repository, hidden in ((tmp_path, ".env"), (tmp_path / "lib", "*.o")):
        git(repository, "init")
        write(repository / ".git" / "info" / "exclude", hidden)
    git(tmp_path, "add", "--force", "weights.json", "gone.py")
    (tmp_path / "gone.py").unlink()
    assert sorted(sent(tmp_path)) == [".gitignore", "año 1.py", "bot.toml", "lib/a.py", "weights.json"]


def test_a_folder_that_its_repository_ignores_is_sent_all_the_same(tmp_path):
    git(tmp_path, "init")
    write(tmp_path / ".gitignore", "scratch/\n")
    tree(tmp_path / "scratch" / "bot", "bot.toml", "bot.py")
    assert sorted(sent(tmp_path / "scratch" / "bot")) == ["bot.py", "bot.toml"]


def test_git_is_needed_only_in_a_repository(tmp_path, monkeypatch):
    tree(tmp_path, "loose/bot.toml", "kept/bot.toml", "loose/a.log", loose="*.log")
    git(tmp_path / "kept", "init")
    monkeypatch.setenv("PATH", "")
    assert sorted(sent(tmp_path / "loose")) == [".gitignore", "bot.toml"]
    with pytest.raises(UsageError, match="git is not installed"):
        sent(tmp_path / "kept")


def test_outside_a_repository_a_gitignore_means_what_it_means_to_git(tmp_path):
    folder, chance = tmp_path / "bot", random.Random(1)
    tree(folder, "a.log", "b.txt", "a b.txt", "#x", "[a].txt", "é.txt", "build/out", "src/build/o.txt")
    tree(
        folder,
        "data/keep.npz",
        "data/x.npz",
        "data/sub/y.npz",
        "data/sub/a.log",
        "src/data/z.txt",
        "src/sub/data",
    )
    lines = r"""data/** !data/keep.npz data/ data data/* !data/sub/ *.log !*.log * !*/ **/build /build build/
        src/**/*.txt !src/** *.npz !keep.npz **/sub/** \#x [ab].* \[a\].txt ?.txt /* !/src ** **/ */ !data/**/
        [[:alpha:]].log ! [ data/**/ */* [!a].txt data//"""
    git(tmp_path, "init", "--bare", "elsewhere")
    for _ in range(150):
        rules = {
            place: "\n".join(chance.sample(lines.split(), chance.randint(0, 3)))
            for place in (".", "data", "src")
        }
        tree(folder, **rules)
        options = ("--others", "--exclude-per-directory=.gitignore", "-z")
        wanted = git(folder, "--git-dir=../elsewhere", "--work-tree=.", "ls-files", *options).split("\0")[:-1]
        assert {path.relative_to(folder).as_posix() for path in files_for_git(folder)} == set(wanted), rules


def test_a_gitignore_need_not_be_utf_8(tmp_path):
    tree(tmp_path, "bot.toml", "a.log")
    (tmp_path / ".gitignore").write_bytes(b"# caf\xe9\n*.log\n")
    assert [path.name for path in files_for_git(tmp_path)] == [".gitignore", "bot.toml"]


def test_the_author_is_told_each_file_or_for_many_each_folder(capsys):
    say_what_is_sent({"bot.py": 1200, "data/a\x1b[2J": 5}, 700)
    assert capsys.readouterr().err.splitlines() == [
        "Sending 2 files, packed into 700 bytes:",
        "        1,200  bot.py",
        "            5  data/a\\x1b[2J",
    ]
    say_what_is_sent({".env": 1, **{f"data/games/{number}": 10 for number in range(100)}}, 700)
    assert capsys.readouterr().err.splitlines()[1:] == [
        "            1  .env",
        "        1,000  data/games/ (100 files)",
    ]


def test_a_link_out_of_the_folder_is_sent_as_its_file(tmp_path):
    tree(tmp_path, "shared.py", "bot/bot.toml")
    (tmp_path / "bot" / "shared.py").symlink_to("../shared.py")
    (tmp_path / "bot" / "near").symlink_to("bot.toml")
    assert sent(tmp_path / "bot") == {
        "bot.toml": "bot/bot.toml",
        "shared.py": "shared.py",
        "near": "bot.toml",
    }


def test_a_python_file_takes_only_the_modules_that_it_imports(tmp_path):
    tree(tmp_path, "helper.py", "diary.txt", "other_bot.py")
    found = sent(write(tmp_path / "mi bot ñ.py", "import helper"))
    assert found == {
        "mi bot ñ.py": "import helper",
        "helper.py": "helper.py",
        "bot.toml": 'run = ["./mi bot ñ.py"]\n',
    }


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("missing", "no file or folder"),
        ("notes.txt", "is not a folder"),
        ("bare", "holds no bot.toml and no program"),
        ("shy", "leave out"),
    ],
)
def test_what_is_no_bot_is_not_sent(tmp_path, path, words):
    tree(tmp_path, "notes.txt", "bare/notes.pdf", "shy/bot.toml", shy="*.toml")
    with pytest.raises(UsageError, match=words):
        sent(tmp_path / path)
