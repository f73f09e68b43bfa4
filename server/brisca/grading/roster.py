"""The students of a graded class, which are kept in students.json so that a later run knows them again."""

import json
from typing import Self

from pydantic import BaseModel, ValidationError

from brisca.errors import BriscaError
from brisca.launching.finding.platforms import Platform
from brisca.records.folder import Folder, write_whole

_FILE = "students.json"


class Student(BaseModel):
    """A student or a group, as described by the latest download that included them."""

    id: str
    name: str
    bot: str
    """The name of the student's entrant in the tournament, which never changes."""
    late: bool
    feedback: str
    """The path of the student's page in feedback.zip, or empty if the platform cannot take one."""
    program: str = ""
    """The path of the bot among the student's files, if one was found."""
    choices: list[str] = []
    """The programs that could each be the bot, if there are several."""


class Roster(BaseModel):
    """Everyone who has been graded in one folder."""

    platform: Platform
    students: dict[str, Student] = {}
    """The students by their ids."""
    working_kits: list[str] = []
    """The languages whose template is known to build here, so that a failed build is its author's fault."""

    @classmethod
    def read(cls, folder: Folder) -> Self | None:
        """The folder's roster, or None if `brisca grade` has not used the folder."""
        try:
            return cls.model_validate(json.loads((folder.path / _FILE).read_bytes()))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (ValueError, ValidationError):
            raise BriscaError(f"{folder.path / _FILE} is damaged. Grade into a new --out folder.") from None

    def write(self, folder: Folder) -> None:
        write_whole(folder.path / _FILE, json.dumps(self.model_dump(), indent=1))
