"""Finds the files that are installed with the package but are not code: templates, protocol and manual."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent


def shipped_root() -> Path:
    """Return the folder that holds the templates, protocol and manual, laid out as in the repository."""
    return PACKAGE / "templates" if (PACKAGE / "templates").is_dir() else PACKAGE.parent.parent


def manual_files() -> dict[str, Path]:
    """The manual's pages and the files that they link to, by their paths in the repository."""
    root = shipped_root()
    files = [
        *files_under(root / "docs"),
        *files_under(root / "proto/brisca"),
        root / "tests/rules/rounds.json",
    ]
    return {file.relative_to(root).as_posix(): file for file in files}


def files_under(folder: Path) -> list[Path]:
    """List the files under `folder`, leaving out __pycache__ and all hidden files except .gitignore."""

    def is_ours(file: Path) -> bool:
        parts = file.relative_to(folder).parts
        return not any(part == "__pycache__" or (part[0] == "." and part != ".gitignore") for part in parts)

    return sorted(file for file in folder.rglob("*") if file.is_file() and is_ours(file))
