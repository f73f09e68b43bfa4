"""Sets up the Jinja templates and their filters, and renders them."""

import zlib
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from brisca.figures import (
    CORRECTIONS,
    DECIDED_BY,
    DRAWN,
    LABELS,
    LEAGUE_RULE,
    PROVISIONAL,
    SCHEDULES,
    TIMEOUTS_LEFT_OUT,
    percent,
    plain_number,
    signed,
)
from brisca.formats.chart import THIRD_PLACE
from brisca.match.outcomes import CONTESTED, NOT_PLAYED_OUT
from brisca.results.placing import place_of_match, podium
from brisca.results.standings import won_among_level
from brisca.review import words
from brisca.review.summary import PHASES
from brisca.safe_text import printable
from brisca.text import alphabetical, count, duration, mebibytes, utc
from brisca.web import charts
from brisca.web.narrow_tables import labelled

STATIC = Path(__file__).with_name("static")
CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def brief_time(seconds: float) -> str:
    """Format a duration briefly, in microseconds if it is under a millisecond.

    >>> brief_time(0.000042), brief_time(0.0123), brief_time(9.5)
    ('42 µs', '12.3 ms', '9.5 s')
    """
    return f"{seconds * 1e6:.0f} µs" if 0 < seconds < 0.001 else duration(seconds) if seconds else "0 s"


def _brief_date(seconds: float) -> Markup:
    """Format a timestamp briefly for a table cell, with the full date and time in a tooltip."""
    moment = datetime.fromtimestamp(seconds, UTC)
    return Markup('<span title="{}">{}</span>').format(utc(seconds), f"{moment.day} {moment:%b %H:%M}")


def _by_name(names: Iterable[str]) -> list[str]:
    return sorted(names, key=alphabetical)


def _row_id(*names: object) -> str:
    """Return a stable HTML id for a table row, so that a live page can track the row when it moves."""
    return f"row-{zlib.crc32(ascii(names).encode()):x}"


def _shown(value: object) -> object:
    # Test the exact type, because Markup is a subclass of str and must be left unchanged.
    return printable(value, keep="\n") if type(value) is str else value


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("brisca.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    finalize=_shown,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters.update(
    number="{:,}".format,
    counted=count,
    time=brief_time,
    percent=percent,
    plain=plain_number,
    signed=lambda figure: signed(figure).replace("-", "\N{MINUS SIGN}"),
    utc=utc,
    mebibytes=mebibytes,
    by_name=_by_name,
    labelled=labelled,
    brief_date=_brief_date,
)
_TEMPLATES.globals.update(
    charts=charts, endings=NOT_PLAYED_OUT, LABELS=LABELS, CORRECTIONS=CORRECTIONS, PROVISIONAL=PROVISIONAL
)
_TEMPLATES.globals.update(DECIDED_BY=DECIDED_BY, DRAWN=DRAWN, SCHEDULES=SCHEDULES, THIRD_PLACE=THIRD_PLACE)
_TEMPLATES.globals.update(LEAGUE_RULE=LEAGUE_RULE, contest=None, words=words, PHASES=PHASES)
_TEMPLATES.globals.update(temporary=False, published=False, row_id=_row_id, won_among_level=won_among_level)
_TEMPLATES.globals.update(CONTESTED=CONTESTED, TIMEOUTS_LEFT_OUT=TIMEOUTS_LEFT_OUT)
_TEMPLATES.globals.update(podium=podium, place_of_match=place_of_match)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def compile_templates() -> None:
    for name in _TEMPLATES.list_templates(["html", "svg"]):
        _TEMPLATES.get_template(name)


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)
