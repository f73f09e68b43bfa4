"""The ways in which a match ends and a seat faults, and the words for them."""

from brisca.v1 import match_pb2

CONTESTED = (match_pb2.MATCH_ENDING_PLAYED, match_pb2.MATCH_ENDING_FORFEIT)
"""The endings of a match in which cards were dealt. Only these say something of a bot's strength."""

ENDING_NAMES: dict[int, str] = {
    value: name.removeprefix("MATCH_ENDING_").lower()
    for name, value in match_pb2.MatchEnding.items()
    if value
}
FAULT_NAMES: dict[int, str] = {
    value: name.removeprefix("FAULT_KIND_").lower() for name, value in match_pb2.FaultKind.items() if value
}
NOT_PLAYED_OUT = {value: name for value, name in ENDING_NAMES.items() if name != "played"}


def fault_words(kind: int) -> str:
    """
    >>> fault_words(match_pb2.FAULT_KIND_BOT_ERROR)
    'bot error'
    """
    return FAULT_NAMES.get(kind, "fault").replace("_", " ")
