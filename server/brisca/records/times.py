"""Stored moments, for people."""

from datetime import UTC, datetime


def utc(seconds: float, timespec: str = "seconds") -> str:
    """
    >>> utc(86400.25), utc(86400.25, "milliseconds")
    ('1970-01-02 00:00:00 UTC', '1970-01-02 00:00:00.250 UTC')
    """
    return datetime.fromtimestamp(seconds, UTC).isoformat(" ", timespec).replace("+00:00", " UTC")
