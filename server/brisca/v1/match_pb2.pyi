from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FaultKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FAULT_KIND_UNSPECIFIED: _ClassVar[FaultKind]
    FAULT_KIND_ILLEGAL_ACTION: _ClassVar[FaultKind]
    FAULT_KIND_TIMEOUT: _ClassVar[FaultKind]
    FAULT_KIND_DISCONNECT: _ClassVar[FaultKind]
    FAULT_KIND_CRASH: _ClassVar[FaultKind]
    FAULT_KIND_BOT_ERROR: _ClassVar[FaultKind]

class MatchEnding(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    MATCH_ENDING_UNSPECIFIED: _ClassVar[MatchEnding]
    MATCH_ENDING_PLAYED: _ClassVar[MatchEnding]
    MATCH_ENDING_FORFEIT: _ClassVar[MatchEnding]
    MATCH_ENDING_WALKOVER: _ClassVar[MatchEnding]
    MATCH_ENDING_VOID: _ClassVar[MatchEnding]
FAULT_KIND_UNSPECIFIED: FaultKind
FAULT_KIND_ILLEGAL_ACTION: FaultKind
FAULT_KIND_TIMEOUT: FaultKind
FAULT_KIND_DISCONNECT: FaultKind
FAULT_KIND_CRASH: FaultKind
FAULT_KIND_BOT_ERROR: FaultKind
MATCH_ENDING_UNSPECIFIED: MatchEnding
MATCH_ENDING_PLAYED: MatchEnding
MATCH_ENDING_FORFEIT: MatchEnding
MATCH_ENDING_WALKOVER: MatchEnding
MATCH_ENDING_VOID: MatchEnding

class Clock(_message.Message):
    __slots__ = ("move_ms", "bank_ms")
    MOVE_MS_FIELD_NUMBER: _ClassVar[int]
    BANK_MS_FIELD_NUMBER: _ClassVar[int]
    move_ms: int
    bank_ms: int
    def __init__(self, move_ms: _Optional[int] = ..., bank_ms: _Optional[int] = ...) -> None: ...

class Fault(_message.Message):
    __slots__ = ("seat", "kind", "detail", "round", "moves_made", "clock", "elapsed_ms", "credited_ms", "unix_ms", "output", "abandoned")
    SEAT_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    ROUND_FIELD_NUMBER: _ClassVar[int]
    MOVES_MADE_FIELD_NUMBER: _ClassVar[int]
    CLOCK_FIELD_NUMBER: _ClassVar[int]
    ELAPSED_MS_FIELD_NUMBER: _ClassVar[int]
    CREDITED_MS_FIELD_NUMBER: _ClassVar[int]
    UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    ABANDONED_FIELD_NUMBER: _ClassVar[int]
    seat: int
    kind: FaultKind
    detail: str
    round: int
    moves_made: int
    clock: Clock
    elapsed_ms: int
    credited_ms: int
    unix_ms: int
    output: str
    abandoned: bool
    def __init__(self, seat: _Optional[int] = ..., kind: _Optional[_Union[FaultKind, str]] = ..., detail: _Optional[str] = ..., round: _Optional[int] = ..., moves_made: _Optional[int] = ..., clock: _Optional[_Union[Clock, _Mapping]] = ..., elapsed_ms: _Optional[int] = ..., credited_ms: _Optional[int] = ..., unix_ms: _Optional[int] = ..., output: _Optional[str] = ..., abandoned: bool = ...) -> None: ...

class MatchResult(_message.Message):
    __slots__ = ("ending", "winning_side", "rounds_won")
    ENDING_FIELD_NUMBER: _ClassVar[int]
    WINNING_SIDE_FIELD_NUMBER: _ClassVar[int]
    ROUNDS_WON_FIELD_NUMBER: _ClassVar[int]
    ending: MatchEnding
    winning_side: int
    rounds_won: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, ending: _Optional[_Union[MatchEnding, str]] = ..., winning_side: _Optional[int] = ..., rounds_won: _Optional[_Iterable[int]] = ...) -> None: ...
