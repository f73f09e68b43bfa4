"""The ways in which a match can end and a seat can fail, with the words for them."""

from collections.abc import Sequence

from brisca.v1 import match_pb2

CONTESTED = (match_pb2.MATCH_ENDING_PLAYED, match_pb2.MATCH_ENDING_FORFEIT)
"""The endings of a match in which cards were dealt. Only such matches say something of a bot's strength."""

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
    """Return the name of a kind of fault, as it is shown to users.

    >>> fault_words(match_pb2.FAULT_KIND_BOT_ERROR)
    'bot error'
    """
    return FAULT_NAMES.get(kind, "fault").replace("_", " ")


def result_in_words(sides: Sequence[str], result: match_pb2.MatchResult, *, name_loser: bool = False) -> str:
    """A sentence that says who won a match, and how.

    >>> result = match_pb2.MatchResult(ending="MATCH_ENDING_PLAYED", winning_side=1, rounds_won=[1, 3])
    >>> result_in_words(["ana", "bo"], result), result_in_words(["ana", "bo"], result, name_loser=True)
    ('bo won the match, 3 to 1.', 'bo beat ana, 3 to 1.')
    """
    if not result.HasField("winning_side"):
        return f"The match of {sides[0]} and {sides[1]} is void." if name_loser else "The match is void."
    side = result.winning_side % 2
    who = f"{sides[side]} beat {sides[1 - side]}" if name_loser else f"{sides[side]} won the match"
    if result.ending in NOT_PLAYED_OUT:
        return f"{who} by {NOT_PLAYED_OUT[result.ending]}."
    return f"{who}, {result.rounds_won[side]} to {result.rounds_won[1 - side]}."
