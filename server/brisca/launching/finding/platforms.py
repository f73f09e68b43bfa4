"""Splits the zip of all submissions that a teacher downloads from Moodle or Canvas into one per student.

The students are recognised from the file names, which follow `mod/assign/classes/downloader.php` in Moodle
and `lib/content_zipper.rb` in Canvas.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal, NamedTuple

from brisca.config.file_kinds import ARCHIVE_SUFFIX
from brisca.config.run_line import OTHER_ARCHIVES
from brisca.filenames import safe_file_name
from brisca.launching.archive_members import Member
from brisca.launching.finding.candidates import KITS, SOURCE_SUFFIXES
from brisca.launching.finding.files import (
    common_folder,
    is_bot_toml,
    is_leftover,
    split_path,
    suffix_of,
    text_of,
)
from brisca.launching.finding.finder import holds_a_bot

Platform = Literal["Moodle", "Canvas", "folder"]

_FEEDBACK = "feedback.html"
# Moodle's group for students who are in no group has no id. A flat download has the file's name at the end.
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<plugin>[a-z]+)(?:_(?P<file>.*))?")
_CANVAS = re.compile(
    r"(?P<student>(?:(?P<late_anon>LATE_)?(?P<anon>anon_[^\W_]+)|(?P<name>\w*?)_(?P<late>LATE_)?(?P<id>\d+)))"
    r"_(?:(?P<file_id>\d{1,20})_(?P<file>.+)|(?:text|link)\.html)"
)
# Canvas turns a second bot.py into bot-1.py, and ana.tar.gz into ana.tar-1.gz or ana-1.tar.gz.
_RENAMED = re.compile(r"-(?:\d{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(?:\.tar)?\.\w+$|$)")
_TEACHERS_FILES = (".md", ".txt", ".csv", ".toml", ".json", ".xlsx", ".ods", ".html", ".log")
_PROJECT_FILES = frozenset(kit.project_file for kit in KITS)
_BOTS_OF_A_CLASS = 3


@dataclass
class HandIn:
    """The files that one student, or one group of students, submitted for grading."""

    id: str
    """The student's id in Moodle or Canvas.

    If the submissions came in a plain folder, it is the name of the student's subfolder or file.
    """
    name: str
    members: list[Member] = field(default_factory=list)
    """The files that the student submitted, under their original names.

    Text or a URL that the student typed into the platform's form is not included.
    """
    feedback: str = ""
    """The path of this student's feedback page in the zip that the teacher uploads to Moodle or Canvas.

    Those sites tell from the path which student the page is for. It is empty if no such path can be made.
    """
    late: bool = False


class Download(NamedTuple):
    """The submissions of a whole class, from Moodle, Canvas or a plain folder, split by student."""

    platform: Platform
    hand_ins: list[HandIn]
    strays: list[str]
    """The names of the files and folders that belong to no student."""


Items = dict[str, list[Member]]
"""Maps the name of each top-level file or folder in a class's submissions to the files that it contains.

The path of each of those files begins with that top-level name.
"""


def top_items(members: Iterable[Member]) -> Items:
    """Group the files of an archive or folder by the top-level file or folder that each belongs to.

    Outer folders that contain nothing but one other folder are skipped first.
    """
    paths = [(split_path(member.name), member) for member in members]
    paths = [(parts, one) for parts, one in paths if parts and not any(map(is_leftover, parts))]
    wrappers = common_folder(paths)
    depth = next((depth for depth, name in enumerate(wrappers) if _MOODLE.fullmatch(name)), len(wrappers))
    items: Items = defaultdict(list)
    for parts, member in paths:
        if parts[:depth] == wrappers[:depth] and parts[depth:] and not _is_hidden(parts[depth]):
            target = (
                "/".join(split_path(member.target)[depth:]) if member.kind == "hard link" else member.target
            )
            items[parts[depth]].append(member._replace(name="/".join(parts[depth:]), target=target))
    return items


def _is_hidden(name: str) -> bool:
    """Whether a file or folder is hidden, which means that its name begins with a dot.

    A student's folder from Moodle never counts as hidden. Its name can begin with a dot if the student has
    only one name and entered "." as the other.
    """
    return name.startswith(".") and not _MOODLE.fullmatch(name)


def from_platform(items: Items) -> Download | None:
    """Split the submissions that were downloaded from Moodle or Canvas by student.

    Return None unless at least half of the top-level files and folders are named in the way that one of those
    platforms names them.
    """
    moodle = {name: found for name in items if (found := _MOODLE.fullmatch(name))}
    if moodle and 2 * len(moodle) >= len(items):
        return Download("Moodle", _from_moodle(items, moodle), [name for name in items if name not in moodle])
    canvas = {name: found for name in items if (found := _CANVAS.fullmatch(name))}
    if canvas and 2 * len(canvas) >= len(items) and _could_be_canvas(list(canvas.values())):
        return Download("Canvas", _from_canvas(items, canvas), [name for name in items if name not in canvas])
    return None


def _from_moodle(items: Items, names: dict[str, re.Match[str]]) -> list[HandIn]:
    students: dict[str, HandIn] = {}
    for item, found in names.items():
        key = found["id"] or found["name"]
        student = students.setdefault(key, HandIn(key, found["name"]))
        if found["plugin"] == "file" or not student.feedback:
            flat = found["file"] and item[: found.start("file")]
            student.feedback = f"{flat}{_FEEDBACK}" if flat else f"{item}/{_FEEDBACK}"
        if found["plugin"] == "file":
            own = (one._replace(name=(found["file"] or ".") + one.name[len(item) :]) for one in items[item])
            student.members += own
    return list(students.values())


def _could_be_canvas(names: Sequence[re.Match[str]]) -> bool:
    """Whether these file names, which match Canvas's pattern, are consistent with a real Canvas download.

    Other files can match the pattern too, as ana_2027_01_bot.py and weights_1_2_a.npy do.
    """
    file_ids = [found["file_id"] for found in names if found["file_id"]]
    users = {(found["id"], found["name"]) for found in names if found["id"]}
    has_program = any(_may_hold_a_bot(_RENAMED.sub("", found["file"] or "")) for found in names)
    return has_program and len(set(file_ids)) == len(file_ids) and len(dict(users)) == len(users)


def _from_canvas(items: Items, names: dict[str, re.Match[str]]) -> list[HandIn]:
    by_student = defaultdict(list)
    for found in names.values():
        by_student[found["id"] or found["anon"]].append(found)
    students = []
    for key, uploads in by_student.items():
        # Canvas numbers files as they arrive, so the highest number belongs to the latest attempt. A file
        # whose late flag differs from the latest file's belongs to an earlier attempt.
        uploads.sort(key=lambda found: int(found["file_id"] or 0))
        latest = uploads[-1]
        files = [
            one._replace(name=found["file"] + one.name[len(found[0]) :])
            for found in uploads
            if found["file"] and found["student"] == latest["student"]
            for one in items[found[0]]
        ]
        feedback = f"{latest['student']}_{latest['file_id']}_{_FEEDBACK}" if latest["file_id"] else ""
        late = bool(latest["late"] or latest["late_anon"])
        students.append(HandIn(key, latest["name"] or key, _with_original_names(files), feedback, late))
    return students


def _with_original_names(files: Sequence[Member]) -> list[Member]:
    """Return the files with Canvas's renaming undone, so that bot-1.py becomes bot.py again.

    A file keeps its new name if the student's own code uses that name. `files` must be in the order of
    upload, because when several files get the same name the last is kept.
    """
    renamed = [one for one in files if _RENAMED.search(one.name)]
    sources = (one for one in files if suffix_of((one.name,)) in (*SOURCE_SUFFIXES, ".toml", ".ipynb"))
    unnamed = {one.name for one in renamed}
    for text in map(text_of, sources if renamed else ()):
        unnamed -= {
            name for name in unnamed if f'"{name}' in text or f"'{name}" in text or f"/{name}" in text
        }
    named = {}
    for one in files:
        # The code may build a data file's name, as in f"layer-{number}.txt", so a data file is kept under
        # both names.
        if one.name not in unnamed or not (
            _may_hold_a_bot(_RENAMED.sub("", one.name)) or ".toml" in one.name
        ):
            named[one.name] = one
        if one.name in unnamed:
            original = _RENAMED.sub("", one.name)
            named[original] = one._replace(name=original)
    return list(named.values())


def from_folder(items: Items) -> Download:
    """Split the contents of a plain folder into one submission for each student.

    Each top-level subfolder, archive or file is taken to be one student's work.
    """
    students: dict[str, HandIn] = {}
    strays = []
    for item, members in items.items():
        is_file = _is_file(item, members)
        if is_file and item.lower().endswith(_TEACHERS_FILES):
            strays.append(item)
            continue
        name = os.path.splitext(re.sub(r"(?i)\.tar(?=\.\w+$)", "", item))[0] if is_file else item
        student = students.setdefault(name, HandIn(name, name, feedback=f"{safe_file_name(name)}.html"))
        student.members += members
    return Download("folder", list(students.values()), strays)


def _is_file(item: str, members: Sequence[Member]) -> bool:
    return all(member.name == item and member.kind != "folder" for member in members)


def _may_hold_a_bot(name: str) -> bool:
    is_program = suffix_of((name,)) in (*SOURCE_SUFFIXES, ".ipynb", ".jar")
    return is_program or bool(ARCHIVE_SUFFIX.search(name)) or name.lower().endswith(OTHER_ARCHIVES)


def _with_bots(items: Items) -> list[str]:
    """Return the names of up to three top-level files or folders that each contain a bot.

    The search stops at three, because that is enough to suggest that these are several students' submissions.
    """
    return list(islice((item for item, members in items.items() if holds_a_bot(members)), _BOTS_OF_A_CLASS))


def folders_with_bots(items: Items) -> list[str]:
    """Return three top-level folders that each hold a bot, or an empty list if there are fewer.

    So many bots suggest that the items are the work of several people. The list is also empty if a bot.toml
    or a project file at the top shows that the items are one bot.
    """
    folders = {item: members for item, members in items.items() if not _is_file(item, members)}
    if len(folders) < _BOTS_OF_A_CLASS or any(map(_marks_one_bot, items)):
        return []
    found = _with_bots(folders)
    return found if len(found) == _BOTS_OF_A_CLASS else []


def _marks_one_bot(item: str) -> bool:
    return is_bot_toml(item) or item in _PROJECT_FILES


def is_one_bot(items: Items) -> bool:
    """Whether these top-level files and folders make up one bot, and not several students' submissions."""
    if len(items) == 1 or len(from_folder(items).hand_ins) == 1:
        return True
    sources = [item for item in items if item == "src" or suffix_of((item,)) in (*SOURCE_SUFFIXES, ".ipynb")]
    if any(map(_marks_one_bot, items)):
        # A stray bot.toml, such as the starter's, must not turn a whole class into one bot.
        others = {
            item: members for item, members in items.items() if item not in sources and not is_bot_toml(item)
        }
        return len(_with_bots(others)) < _BOTS_OF_A_CLASS
    return bool(sources) and len(_with_bots(items)) <= 1
