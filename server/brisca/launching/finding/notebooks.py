"""Converts a Jupyter notebook into Python scripts that do what running the notebook would do."""

import re
import warnings
from typing import Any

from brisca.config.values import shown
from brisca.launching.archive_members import BadArchive, Member
from brisca.launching.finding.files import MOST_SOURCE_BYTES, content_of

_MOST_BYTES = 32 * 2**20
_MOST_CELLS = 2000
_WRITE_FILE = re.compile(r"\s*%%(?:writefile|file) +(-a +|--append +)?(\w[\w.-]{0,100})[ \t]*\r?\n")
# The other cell magics, such as %%bash, make the cell something other than Python.
_NOT_PYTHON = re.compile(r"\s*%%(?!time\b|capture\b)")


def scripts_of(notebook: Member, name: str) -> dict[str, str]:
    """Convert a notebook into scripts, and return their source code by file name. Raises BadArchive.

    The notebook's code becomes NAME.py, with its magics and shell commands commented out. A cell that begins
    with %%writefile becomes the file that it names.
    """
    # Only an entry that has a notebook should pay for these imports, which are slow.
    import jupytext
    import nbformat

    library: Any = nbformat
    if notebook.size > _MOST_BYTES:
        raise BadArchive(
            f"holds the notebook {shown(name)}, which is over the limit of {_MOST_BYTES // 2**20} MiB: "
            "clear its outputs, and save it again"
        )
    data = content_of(notebook)
    try:
        with warnings.catch_warnings(action="ignore"):
            read = library.convert(library.reader.reads(data.decode("utf-8-sig")), 4)
        sources = ["".join(cell["source"]) for cell in read["cells"] if cell["cell_type"] == "code"]
    except Exception:  # The library raises errors of many kinds for JSON of the wrong shape.
        raise BadArchive(
            f"holds {shown(name)}, which is damaged or is not a notebook: save it again from Jupyter"
        ) from None
    if len(sources) > _MOST_CELLS or sum(map(len, sources)) > MOST_SOURCE_BYTES:
        raise BadArchive(
            f"holds the notebook {shown(name)}, which is beyond the limit of {_MOST_CELLS:,} cells and 1 MiB "
            "of code: put the bot in a .py file"
        )
    scripts: dict[str, str] = {}
    cells = []
    for source in sources:
        if written := _WRITE_FILE.match(source):
            before = scripts.get(written[2], "") if written[1] else ""
            scripts[written[2]] = f"{before}{source[written.end() :]}\n"
        elif not _NOT_PYTHON.match(source):
            cells.append(library.from_dict({"cell_type": "code", "metadata": {}, "source": source}))
    code = library.v4.new_notebook()
    code.cells, code.metadata["jupytext"] = cells, {"notebook_metadata_filter": "-all"}
    return {f"{name}.py": jupytext.writes(code, fmt="py:percent"), **scripts}
