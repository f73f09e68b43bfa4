"""The shape of the source and the manual, beyond the import contracts in pyproject.toml."""

import graphlib
import re
from pathlib import Path

import grimp

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "server/brisca"


def test_no_module_imports_itself_through_others():
    """Imports inside functions and under TYPE_CHECKING count, and so do those of a package's __init__."""
    graph = grimp.build_graph("brisca", "brisca_bot", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports) > 200


def test_all_sql_is_in_records():
    sql = re.compile(r"sqlite3|\b(SELECT|INSERT|UPDATE|PRAGMA) ")
    holders = {file.parent.name for file in SOURCE.rglob("*.py") if sql.search(file.read_text("utf-8"))}
    assert holders == {"records"}


def test_every_link_of_the_manual_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
        return {"", *(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)}

    broken = []
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, path, anchor))
    assert broken == []
