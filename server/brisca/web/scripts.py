"""Joins the pages' JavaScript modules, because a page that is opened from a file may not load modules."""

import re

from brisca.web.rendering import STATIC

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w.]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def joined_modules(name: str) -> str:
    """Return one plain script that contains the named module, preceded by all the modules that it imports."""
    included = set()

    def source_of(module: str) -> str:
        if module in included:
            return ""
        included.add(module)
        source = (STATIC / module).read_text(encoding="utf-8")
        return "".join(map(source_of, _IMPORT.findall(source))) + _EXPORT.sub("", _IMPORT.sub("", source))

    return f'(() => {{\n"use strict";\n{source_of(name)}}})();\n'
