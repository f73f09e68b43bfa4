"""Validators that read settings as people write them, and the error messages for wrong values."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, TypeVar, get_args

from pydantic import (
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ByteSize,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
)

from brisca.errors import UsageError
from brisca.safe_text import printable
from brisca.text import duration

Place = tuple[str | int, ...]
T = TypeVar("T", bound="Section")

_NUMBER = r"(?:[0-9]{1,20}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})"
_SECONDS = {
    unit: size
    for size, units in (
        (0.001, "ms msec millisecond milliseconds"),
        (1, "s sec secs second seconds"),
        (60, "m min mins minute minutes"),
        (3600, "h hr hour hours"),
        (86_400, "d day days"),
    )
    for unit in units.split()
}
_MOST_SHOWN = 10
_MOST_HOSTS = 100
HOST = r"(?:[\w-]+(?:\.[\w-]+)*|\[[0-9a-f:]+\])"
"""A pattern for a host's name or address, in lower case."""
LONGEST_NORMALISED = 1024
"""The length in characters of the longest text to which Unicode normalisation is applied.

No real name or value is this long. The limit exists because the time that normalisation takes grows with the
square of the number of accents.
"""


class Section(BaseModel):
    """The base class for a table of a TOML file, which refuses unknown keys.

    The text of a validator's ValueError must complete the sentence "KEY is VALUE, but ...".
    """

    model_config = ConfigDict(frozen=True, extra="forbid")


def shown(value: object) -> str:
    """Format a value for an error message, roughly as TOML would have it. A long value is cut short."""
    if isinstance(value, Mapping | list | tuple):
        return "a table" if isinstance(value, Mapping) else "a list"
    if isinstance(value, int) and value.bit_length() > 200:
        return "a huge number"
    written = str(value).lower() if isinstance(value, bool) else str(value)
    written = printable(written[:80]) + ("..." if len(written) > 80 else "")
    return f'"{written}"' if isinstance(value, str) else written


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return a "Did you mean" sentence with the known word closest to `word`, or "" if none is close.

    >>> suggestion("Machtes", ["matches", "seed"]), suggestion("x", ["matches"])
    (' Did you mean "matches"?', '')
    """
    close = difflib.get_close_matches(word[:80].lower(), list(known), n=1)
    return f' Did you mean "{close[0]}"?' if close else ""


def _plain(value: object) -> str:
    text = value if isinstance(value, str) else shown(value)
    return unicodedata.normalize("NFKC", text).strip().lower() if len(text) <= LONGEST_NORMALISED else ""


def as_text(value: object) -> str:
    if not isinstance(value, str | int | Decimal | float):
        raise ValueError('it must be text, in "quotes".')
    written = value if isinstance(value, str) else shown(value)
    if "\0" in written:
        raise ValueError("it cannot hold a NUL character.")
    return written


def _read_by(kind: Any, must_be: str, spelt: Callable[[str], str] = str) -> BeforeValidator:
    """Make a validator that parses a value as the pydantic type `kind`, and else says "it must be ...".

    The value is first turned into lower-case text, which the function `spelt` may adjust. `must_be` completes
    the error message.
    """
    adapter = TypeAdapter(kind)

    def read(value: object) -> Any:
        try:
            return adapter.validate_python(spelt(_plain(value)))
        except (ValueError, OverflowError):
            raise ValueError(f"it must be {must_be}.") from None

    return BeforeValidator(read)


def whole(least: int, most: int) -> BeforeValidator:
    # A value such as 1.000 is refused, because it means one to some people and a thousand to others.
    must_be = f"a whole number from {least} to {most}, in digits alone"
    return _read_by(
        Annotated[int, Field(ge=least, le=most)], must_be, lambda text: "" if ".000" in text else text
    )


def amount(most: int) -> BeforeValidator:
    return _read_by(Annotated[float, Field(ge=0, le=most)], f"a number from 0 to {most}, such as 0.5 or 2")


def one_of(*choices: str | int) -> BeforeValidator:
    def read(value: object) -> str | int:
        word = re.sub("[ _]", "-", _plain(value)).removesuffix(".0")
        for choice in choices:
            if word == str(choice):
                return choice
        raise ValueError(f"it must be {', '.join(map(shown, choices[:-1]))} or {shown(choices[-1])}.")

    return BeforeValidator(read)


def as_seconds(value: object, least: float, most: float) -> float:
    """Parse a length of time into seconds. Raises ValueError unless it lies from `least` to `most`.

    >>> [as_seconds(value, 0, 600) for value in ("250ms", "1.5 s", "2m", "1m30s", 3, "3")]
    [0.25, 1.5, 120.0, 90.0, 3.0, 3.0]
    """
    word = _plain(value)
    if re.fullmatch(_NUMBER, word):
        word += "s"
    part = rf"({_NUMBER}) ?([a-z]+) ?"
    parts = re.findall(part, word) if re.fullmatch(f"(?:{part}){{1,4}}", word) else []
    if not parts or any(unit not in _SECONDS for _, unit in parts):
        raise ValueError('it must be a time such as "250ms", "1.5s" or "2m", or a number of seconds.')
    total = sum(float(number) * _SECONDS[unit] for number, unit in parts)
    if not least <= total <= most:
        raise ValueError(f"it must be from {duration(least)} to {duration(most)}.")
    if 0 < total < 0.001:
        raise ValueError("clocks count whole milliseconds.")
    return round(total, 3)


def seconds(least: float, most: float) -> BeforeValidator:
    return BeforeValidator(lambda value: as_seconds(value, least, most))


def _in_binary_units(size: str) -> str:
    """Rewrite a size for pydantic so that a unit without "b", as in "2g", is binary, as in Docker and Java.

    Malformed text becomes an empty string, because pydantic would read its beginning and ignore the rest.
    """
    found = re.fullmatch(r"([\d.]+) ?(?:([kmgt])i?|((?:[kmgt]i?)?b)?)", size)
    return "" if not found else found[1] + (f"{found[2]}ib" if found[2] else found[3] or "")


def byte_size(least: str, most: str, example: str) -> BeforeValidator:
    low, high = map(TypeAdapter(ByteSize).validate_python, (least, most))
    must_be = f'a size from "{least}" to "{most}", such as {example}'
    return _read_by(Annotated[ByteSize, Field(ge=low, le=high)], must_be, _in_binary_units)


def _as_hosts(value: object) -> tuple[str, ...]:
    if not isinstance(value, list | tuple) or len(value) > _MOST_HOSTS:
        raise ValueError(f'it must be a list of at most {_MOST_HOSTS} hosts, such as ["pypi.org"].')
    hosts = tuple(as_text(host).strip().lower() for host in value)
    for host in hosts:
        if len(host) > 200 or not re.fullmatch(rf"{HOST}(?::\d{{1,5}})?", host):
            raise ValueError(f'{shown(host)} must be a HOST or HOST:PORT alone, such as "pypi.org".')
    return hosts


Hosts = Annotated[tuple[str, ...], BeforeValidator(_as_hosts)]
Size = Annotated[int, byte_size("16MiB", "1TiB", '"512MiB" or "2GiB"')]
Moment = Annotated[
    datetime,
    _read_by(
        AwareDatetime,
        "a date and time with its zone, such as 2027-03-01T18:00:00Z or 2027-03-01T19:00:00+01:00",
        # A bare number would be read as seconds since 1970.
        lambda text: text.upper() if ":" in text else "",
    ),
]
Switch = Annotated[bool, _read_by(bool, "true or false")]


def dotted(place: Place) -> str:
    return ".".join(map(str, place))


def validated(
    model: type[T], values: Mapping[str, Any], source: str = "", label: Callable[[Place], str] = dotted
) -> T:
    """Validate `values` against `model` and return the model. Raises one UsageError that lists the mistakes.

    `source` names the file in the message, and `label` returns the name by which the user knows a key.
    """
    try:
        return model.model_validate(values)
    except ValidationError as error:
        total = error.error_count()
        lines = [_sentence(model, mistake, label) for mistake in error.errors()[:_MOST_SHOWN]]
    if total == 1:
        raise UsageError(f"{source}: {lines[0]}" if source else lines[0])
    more = [f"And {total - _MOST_SHOWN} more."] if total > _MOST_SHOWN else []
    heading = f"{source} has {total} mistakes:" if source else f"There are {total} mistakes:"
    raise UsageError("\n  ".join([heading, *lines, *more]))


def _sentence(model: type[Section], mistake: Mapping[str, Any], label: Callable[[Place], str]) -> str:
    place, kind = mistake["loc"], mistake["type"]
    key = printable(label(place)[:160])
    if kind == "extra_forbidden":
        return f"{key} is not a known key.{_where_it_belongs(model, place)}"
    if kind == "value_error":
        reason = str(mistake["ctx"]["error"])
    elif kind in ("list_type", "tuple_type"):
        reason = f"each must begin with [[{key}]], in double brackets."
    elif kind == "model_type" and isinstance(place[-1], int):
        reason = f"each must be a table that begins with [[{place[0]}]]."
    elif kind == "model_type":
        reason = f"it must be a table that begins with [{key}]."
    else:
        reason = f"{mistake['msg'].lower()}."
    if kind == "value_error" and isinstance(mistake["input"], Mapping):
        return f"{key}: {reason}" if key else reason
    return f"{key} is {shown(mistake['input'])}, but {reason}"


def _tables(model: type[Section]) -> Iterator[tuple[str, str, type[Section]]]:
    yield "", "at the top, above the first [table]", model
    for key, field in model.model_fields.items():
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, Section):
                yield key, f"under [{key}]" if kind is field.annotation else f"under a [[{key}]]", kind
                yield from ((name, f"in the `{name}` of a [[{key}]]", inner) for name, inner in _inner(kind))


def _inner(model: type[Section]) -> Iterator[tuple[str, type[Section]]]:
    """Yield the key and the model class of each optional TOML table that is nested in `model`."""
    for key, field in model.model_fields.items():
        kinds = get_args(field.annotation)
        yield from ((key, kind) for kind in kinds if isinstance(kind, type) and issubclass(kind, Section))


def _where_it_belongs(model: type[Section], place: Place) -> str:
    key, table = str(place[-1]), next((key for key in reversed(place[:-1]) if isinstance(key, str)), "")
    here = next(list(kind.model_fields) for name, _, kind in _tables(model) if name == table)
    homes = {key: home for _, home, kind in reversed(list(_tables(model))) for key in kind.model_fields}
    if key in homes:
        return f" It belongs {homes[key]}."
    if hint := suggestion(key, here):
        return hint
    if close := difflib.get_close_matches(key[:80].lower(), homes, n=1):
        return f' Did you mean "{close[0]}", {homes[close[0]]}?'
    return f" The keys here are {', '.join(here)}."
