"""What `brisca submit` sends."""

import tarfile

import pytest

from brisca.arena.upload import packed
from brisca.errors import UsageError
from tests.launch.support import write


def sent(path):
    with packed(path) as file:
        file.seek(0)
        with tarfile.open(fileobj=file) as archive:
            return {one.name: one.linkname or archive.extractfile(one).read().decode() for one in archive}


def tree(folder, *names, **texts):
    for name in names:
        write(folder / name, name)
    for name, text in texts.items():
        write(folder / name / ".gitignore", text)


def test_a_folder_is_sent_without_what_git_ignores_and_what_is_not_the_bots(tmp_path):
    kept = ["bot.toml", "bot.py", "data/keep.log", "data/deep/build", "src/target/mod.rs"]
    left = ["a.log", "data/b.log", "target/x", "data/secret.txt", "from-above.key", "build/keep.log"]
    left += [".git/HEAD", ".brisca/x", "env/pyvenv.cfg", "env/lib.py", "runs/1/brisca.db", "runs/1/a.token"]
    write(tmp_path / ".git" / "HEAD")
    write(tmp_path / ".gitignore", "*.key\n")
    tree(tmp_path / "bot", *kept, *left, data="!keep.log\nsecret.txt\n")
    (tmp_path / "bot" / ".gitignore").write_text(
        "*.log\r\n/target\r\nbuild/\r\n!build/keep.log\r\n", "utf-8-sig"
    )
    (tmp_path / "bot" / ".git" / "HEAD").unlink()
    (tmp_path / "bot" / ".git").rmdir()
    assert sorted(sent(tmp_path / "bot")) == sorted([*kept, ".gitignore", "data/.gitignore"])


def test_a_folder_that_its_repository_ignores_is_sent_all_the_same(tmp_path):
    write(tmp_path / ".git" / "HEAD")
    write(tmp_path / ".gitignore", "scratch/\n")
    tree(tmp_path / "scratch" / "bot", "bot.toml", "bot.py")
    assert sorted(sent(tmp_path / "scratch" / "bot")) == ["bot.py", "bot.toml"]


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
        ("bare", "has no bot.toml"),
        ("shy", "leaves out"),
    ],
)
def test_what_is_no_bot_is_not_sent(tmp_path, path, words):
    tree(tmp_path, "notes.txt", "bare/bot.py", "shy/bot.toml", shy="*.toml")
    with pytest.raises(UsageError, match=words):
        sent(tmp_path / path)
