from brisca.v1 import game_pb2 as _game_pb2
from brisca.v1 import match_pb2 as _match_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Move(_message.Message):
    __slots__ = ("seat", "action", "elapsed_us", "note", "substituted")
    SEAT_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    ELAPSED_US_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    SUBSTITUTED_FIELD_NUMBER: _ClassVar[int]
    seat: int
    action: _game_pb2.Action
    elapsed_us: int
    note: str
    substituted: bool
    def __init__(self, seat: _Optional[int] = ..., action: _Optional[_Union[_game_pb2.Action, _Mapping]] = ..., elapsed_us: _Optional[int] = ..., note: _Optional[str] = ..., substituted: bool = ...) -> None: ...

class RoundRecord(_message.Message):
    __slots__ = ("moves", "result")
    MOVES_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    moves: _containers.RepeatedCompositeFieldContainer[Move]
    result: _game_pb2.RoundResult
    def __init__(self, moves: _Optional[_Iterable[_Union[Move, _Mapping]]] = ..., result: _Optional[_Union[_game_pb2.RoundResult, _Mapping]] = ...) -> None: ...

class Replay(_message.Message):
    __slots__ = ("match_id", "tournament", "rules", "clock", "seats", "deal_key", "deal_commitment", "rounds", "faults", "result", "format_version", "deal_id", "leg", "strikes", "start_time")
    MATCH_ID_FIELD_NUMBER: _ClassVar[int]
    TOURNAMENT_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    CLOCK_FIELD_NUMBER: _ClassVar[int]
    SEATS_FIELD_NUMBER: _ClassVar[int]
    DEAL_KEY_FIELD_NUMBER: _ClassVar[int]
    DEAL_COMMITMENT_FIELD_NUMBER: _ClassVar[int]
    ROUNDS_FIELD_NUMBER: _ClassVar[int]
    FAULTS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    DEAL_ID_FIELD_NUMBER: _ClassVar[int]
    LEG_FIELD_NUMBER: _ClassVar[int]
    STRIKES_FIELD_NUMBER: _ClassVar[int]
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    match_id: str
    tournament: str
    rules: _game_pb2.Rules
    clock: _match_pb2.Clock
    seats: _containers.RepeatedScalarFieldContainer[str]
    deal_key: str
    deal_commitment: str
    rounds: _containers.RepeatedCompositeFieldContainer[RoundRecord]
    faults: _containers.RepeatedCompositeFieldContainer[_match_pb2.Fault]
    result: _match_pb2.MatchResult
    format_version: int
    deal_id: str
    leg: int
    strikes: int
    start_time: _timestamp_pb2.Timestamp
    def __init__(self, match_id: _Optional[str] = ..., tournament: _Optional[str] = ..., rules: _Optional[_Union[_game_pb2.Rules, _Mapping]] = ..., clock: _Optional[_Union[_match_pb2.Clock, _Mapping]] = ..., seats: _Optional[_Iterable[str]] = ..., deal_key: _Optional[str] = ..., deal_commitment: _Optional[str] = ..., rounds: _Optional[_Iterable[_Union[RoundRecord, _Mapping]]] = ..., faults: _Optional[_Iterable[_Union[_match_pb2.Fault, _Mapping]]] = ..., result: _Optional[_Union[_match_pb2.MatchResult, _Mapping]] = ..., format_version: _Optional[int] = ..., deal_id: _Optional[str] = ..., leg: _Optional[int] = ..., strikes: _Optional[int] = ..., start_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...
