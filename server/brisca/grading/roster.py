"""The students of a graded class, which are kept in students.json so that a later run knows them again."""

import json
from typing import Self

from pydantic import BaseModel, ValidationError

from brisca.errors import BriscaError
from brisca.launching.finding.platforms import Platform
from brisca.records.folder import Folder, write_whole

_FILE = "students.json"


class Student(BaseModel):
    """A student, or a group that submitted together, with the details of their latest submission."""

    id: str
    name: str
    bot: str
    """The name under which the student's bot plays in the class's tournament.

    It stays the same on a regrade.
    """
    late: bool
    feedback: str
    """The path of the student's page in feedback.zip, the archive of feedback that the teacher hands back.

    It is empty if no path can be made by which the learning platform would recognise the student.
    """
    program: str = ""
    """The path of the bot among the student's files, if one was found."""
    choices: list[str] = []
    """The paths of the student's programs that could each be the bot, if there are several to choose from."""


class Roster(BaseModel):
    """The list of all the students whom any run of `brisca grade` has graded into one output folder."""

    platform: Platform
    students: dict[str, Student] = {}
    """The students by their ids."""
    working_kits: list[str] = []
    """The programming languages whose starter project has been built and run successfully on this machine.

    If a student's bot in one of these languages fails to build, the machine is not to blame.
    """

    @classmethod
    def read(cls, folder: Folder) -> Self | None:
        """Read the list of students who were graded into `folder`, or return None if `brisca grade` has not
        used it.
        """
        try:
            return cls.model_validate(json.loads((folder.path / _FILE).read_bytes()))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (ValueError, ValidationError):
            raise BriscaError(f"{folder.path / _FILE} is damaged. Grade into a new --out folder.") from None

    def write(self, folder: Folder) -> None:
        write_whole(folder.path / _FILE, json.dumps(self.model_dump(), indent=1))
