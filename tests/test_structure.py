"""What import-linter's contracts in pyproject.toml cannot say."""

import graphlib
import re
from pathlib import Path

import grimp

SOURCE = Path(__file__).parents[1] / "server/brisca"


def test_no_module_imports_itself_through_others():
    """Imports inside functions and under TYPE_CHECKING count, and so do those of a package's __init__."""
    graph = grimp.build_graph("brisca", "brisca_bot", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports) > 200


def test_all_sql_is_in_records():
    sql = re.compile(r"sqlite3|\b(SELECT|INSERT|UPDATE|PRAGMA) ")
    holders = {file.parent.name for file in SOURCE.rglob("*.py") if sql.search(file.read_text("utf-8"))}
    assert holders == {"records"}
