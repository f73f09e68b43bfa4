"""Splitting a download into students."""

import pytest

from brisca.errors import UsageError
from brisca.grading.intake import opened
from brisca.launching.finding.files import content_of
from tests.grading.downloads import Pupil, canvas_files, moodle_files, write_zip
from tests.launch.archives import BOT, ENTRY, notebook, within, zip_bytes
from tests.launch.support import write

PUPILS = [
    Pupil(7, "Ana García", {"my_bot.py": BOT, "w.npy": "1"}),
    Pupil(12, "Ana García", {"bot.zip": zip_bytes(ENTRY)}, late=True),
]


def split(path):
    """The platform, each student's name, files and feedback by id, and the files that are nobody's."""
    with opened(path, []) as intake:
        platform, hand_ins, strays = intake.download
        students = {
            one.id: (
                one.name,
                {
                    file.name.removeprefix("./"): content_of(file)
                    for file in one.members
                    if file.kind == "file"
                },
                one.feedback,
            )
            for one in hand_ins
        }
    return "one bot" if intake.is_one_bot else platform, students, strays


@pytest.mark.parametrize("wrapper", ["", "Downloads/"])
@pytest.mark.parametrize(
    ("options", "feedback"),
    [
        ({}, "Ana García_7_assignsubmission_file/feedback.html"),
        ({"ending": "_"}, "Ana García_7_assignsubmission_file_/feedback.html"),
        ({"folders": False}, "Ana García_7_assignsubmission_file_feedback.html"),
    ],
)
def test_moodles_layouts_give_the_same_students(tmp_path, options, feedback, wrapper):
    files = {"Ana García_7_assignsubmission_onlinetext/onlinetext.html": "Hi"} | moodle_files(
        PUPILS, **options
    )
    files = {wrapper + name: content for name, content in (files | {"notes.txt": ""}).items()}
    platform, students, strays = split(write_zip(tmp_path / "all.zip", files))
    assert (platform, list(students), strays) == ("Moodle", ["7", "12"], ["notes.txt"])
    assert students["7"] == ("Ana García", {"my_bot.py": BOT.encode(), "w.npy": b"1"}, feedback)


def test_moodles_blind_participants_and_groups_are_told_apart(tmp_path):
    prefixes = ["参加者_31", "参加者_32", "Equipo 1_5", "Grupo por defecto", ". Sukarno_6"]
    files = {f"{prefix}_assignsubmission_file/bot.py": BOT for prefix in prefixes}
    assert list(split(write_zip(tmp_path / "all.zip", files))[1]) == [
        "31",
        "32",
        "5",
        "Grupo por defecto",
        "6",
    ]


def test_canvas_has_ids_a_late_flag_and_typed_text(tmp_path):
    files = canvas_files(PUPILS) | {"gil_30_text.html": "", "LATE_anon_x9Kq2_77_bot.py": BOT}
    with opened(write_zip(tmp_path / "submissions.zip", files), []) as intake:
        found = [(one.id, one.late, len(one.members), one.feedback) for one in intake.download.hand_ins]
    assert found == [
        ("7", False, 2, "garcíaana_7_45001_feedback.html"),
        ("12", True, 1, "garcíaana_LATE_12_45002_feedback.html"),
        ("30", False, 0, ""),
        ("anon_x9Kq2", True, 1, "LATE_anon_x9Kq2_77_feedback.html"),
    ]


@pytest.mark.parametrize(
    ("uploads", "files"),
    [
        ({"7_20_bot-1.py": "new", "7_9_bot.py": "old"}, {"bot.py": b"new"}),
        ({"7_1_ana.tar-1.gz": "a", "7_2_w-3.tar.gz": "b"}, {"ana.tar.gz": b"a", "w.tar.gz": b"b"}),
        (
            {"7_1_b.py": "", "7_2_w-1.txt": "1", "7_3_w-2.txt": "2"},
            {"b.py": b"", "w-1.txt": b"1", "w-2.txt": b"2", "w.txt": b"2"},
        ),
        ({"7_1_first.py": "old", "LATE_7_2_second.py": "new"}, {"second.py": b"new"}),
        (
            {"7_1_bot-2.py": "'net-1.pt'", "7_2_net-1.pt": "", "7_3_helper-1.py": ""},
            {"bot.py": b"'net-1.pt'", "net-1.pt": b"", "helper.py": b""},
        ),
    ],
)
def test_canvass_renaming_is_undone_and_the_latest_attempt_counts(tmp_path, uploads, files):
    download = write_zip(tmp_path / "all.zip", {f"gil_{name}": text for name, text in uploads.items()})
    assert split(download)[1]["7"][1] == files


@pytest.mark.parametrize(
    ("files", "students"),
    [
        ({"ana/src/bot.py": BOT, "bo.tar.gz": "", "cy.py": BOT, "README.md": ""}, ["ana", "bo", "cy"]),
        ({"ana/bot.py": BOT, "bo/notes.pdf": ""}, ["ana", "bo"]),
        ({"ana_2027_01_bot.py": BOT, "bo_2027_01_bot.py": BOT}, ["ana_2027_01_bot", "bo_2027_01_bot"]),
        ({"bot.toml": "", "a/bot.py": BOT, "b/bot.py": BOT, "c/bot.py": BOT}, ["a", "b", "c"]),
        ({"a.py": BOT, "b.ipynb": notebook(BOT), "c.py": ""}, ["a", "b", "c"]),
        (
            {
                "a/bot.py": BOT,
                "a/pyvenv.cfg": "",
                "b/src/x.cc": "",
                "b/CMakeCache.txt": "",
                "env/pyvenv.cfg": "",
                "env/x": "",
            },
            ["a", "b"],
        ),
        (
            {"a/bot.py": BOT, "b/" + "long/" * 60 + "n" * 200 + "/" + "n/".join(["n" * 200] * 3): ""},
            ["a", "b"],
        ),
        ({"ana.ipynb": notebook(BOT), "bo.ipynb": notebook(BOT)}, ["ana", "bo"]),
    ],
)
def test_a_folder_has_one_student_for_each_item(tmp_path, files, students):
    for name, text in files.items():
        write(tmp_path / "class" / name, text)
    packed = {name: text for name, text in files.items() if not name.startswith("env/")}
    for download in (tmp_path / "class", write_zip(tmp_path / "class.zip", within("class", packed))):
        platform, found, _ = split(download)
        assert (platform, list(found)) == ("folder", students)


@pytest.mark.parametrize(
    "files",
    [
        {**ENTRY, "old/bot.py": BOT},
        {"bot.py": BOT, "helper.py": "", "data/w.npy": "", "plots.ipynb": notebook("")},
        {"src/bot.py": BOT, "data/w.npy": "", "README.md": ""},
        {"bot.ipynb": notebook(BOT), "weights.npy": "", "data/w.npy": ""},
    ],
)
def test_a_students_own_folder_is_one_bot(tmp_path, files):
    for name, text in files.items():
        write(tmp_path / "my-bot" / name, text)
    platform, students, _ = split(tmp_path / "my-bot")
    assert (platform, list(students)) == ("one bot", ["my-bot"])


def test_the_starters_bot_toml_does_not_turn_a_class_into_one_bot(tmp_path):
    zips = {f"{name}.zip": zip_bytes({"bot.py": BOT}) for name in "abc"}
    assert list(split(write_zip(tmp_path / "zips.zip", ENTRY | zips))[1]) == ["bot", "a", "b", "c"]
    assert split(write_zip(tmp_path / "all.zip", {"bot.toml": ""} | canvas_files(PUPILS)))[0] == "Canvas"


def test_a_damaged_download_is_refused_and_is_no_students_fault(tmp_path):
    download = write_zip(tmp_path / "all.zip", moodle_files(PUPILS))
    download.write_bytes(download.read_bytes()[:200])
    with pytest.raises(UsageError, match="damaged or cut short"):
        split(download)
