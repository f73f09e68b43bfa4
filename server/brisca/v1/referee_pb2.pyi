from brisca.v1 import game_pb2 as _game_pb2
from brisca.v1 import match_pb2 as _match_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class PlayRequest(_message.Message):
    __slots__ = ("hello", "replies")
    HELLO_FIELD_NUMBER: _ClassVar[int]
    REPLIES_FIELD_NUMBER: _ClassVar[int]
    hello: Hello
    replies: _containers.RepeatedCompositeFieldContainer[Reply]
    def __init__(self, hello: _Optional[_Union[Hello, _Mapping]] = ..., replies: _Optional[_Iterable[_Union[Reply, _Mapping]]] = ...) -> None: ...

class PlayResponse(_message.Message):
    __slots__ = ("welcome", "notices", "turns")
    WELCOME_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    TURNS_FIELD_NUMBER: _ClassVar[int]
    welcome: Welcome
    notices: _containers.RepeatedCompositeFieldContainer[Notice]
    turns: _containers.RepeatedCompositeFieldContainer[Turn]
    def __init__(self, welcome: _Optional[_Union[Welcome, _Mapping]] = ..., notices: _Optional[_Iterable[_Union[Notice, _Mapping]]] = ..., turns: _Optional[_Iterable[_Union[Turn, _Mapping]]] = ...) -> None: ...

class Hello(_message.Message):
    __slots__ = ("matches_at_once", "parallel_turns", "threaded", "instance_id", "version", "practice")
    MATCHES_AT_ONCE_FIELD_NUMBER: _ClassVar[int]
    PARALLEL_TURNS_FIELD_NUMBER: _ClassVar[int]
    THREADED_FIELD_NUMBER: _ClassVar[int]
    INSTANCE_ID_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    PRACTICE_FIELD_NUMBER: _ClassVar[int]
    matches_at_once: int
    parallel_turns: int
    threaded: bool
    instance_id: str
    version: str
    practice: str
    def __init__(self, matches_at_once: _Optional[int] = ..., parallel_turns: _Optional[int] = ..., threaded: bool = ..., instance_id: _Optional[str] = ..., version: _Optional[str] = ..., practice: _Optional[str] = ...) -> None: ...

class Welcome(_message.Message):
    __slots__ = ("bot", "referee_version")
    BOT_FIELD_NUMBER: _ClassVar[int]
    REFEREE_VERSION_FIELD_NUMBER: _ClassVar[int]
    bot: str
    referee_version: str
    def __init__(self, bot: _Optional[str] = ..., referee_version: _Optional[str] = ...) -> None: ...

class Turn(_message.Message):
    __slots__ = ("id", "match_id", "observation", "legal_actions", "clock", "seed")
    ID_FIELD_NUMBER: _ClassVar[int]
    MATCH_ID_FIELD_NUMBER: _ClassVar[int]
    OBSERVATION_FIELD_NUMBER: _ClassVar[int]
    LEGAL_ACTIONS_FIELD_NUMBER: _ClassVar[int]
    CLOCK_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    id: int
    match_id: str
    observation: _game_pb2.Observation
    legal_actions: _containers.RepeatedCompositeFieldContainer[_game_pb2.Action]
    clock: _match_pb2.Clock
    seed: int
    def __init__(self, id: _Optional[int] = ..., match_id: _Optional[str] = ..., observation: _Optional[_Union[_game_pb2.Observation, _Mapping]] = ..., legal_actions: _Optional[_Iterable[_Union[_game_pb2.Action, _Mapping]]] = ..., clock: _Optional[_Union[_match_pb2.Clock, _Mapping]] = ..., seed: _Optional[int] = ...) -> None: ...

class Reply(_message.Message):
    __slots__ = ("turn_id", "action", "note", "error")
    TURN_ID_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    turn_id: int
    action: _game_pb2.Action
    note: str
    error: str
    def __init__(self, turn_id: _Optional[int] = ..., action: _Optional[_Union[_game_pb2.Action, _Mapping]] = ..., note: _Optional[str] = ..., error: _Optional[str] = ...) -> None: ...

class Notice(_message.Message):
    __slots__ = ("match_id", "seat", "match_started", "round_ended", "fault", "match_ended", "message")
    MATCH_ID_FIELD_NUMBER: _ClassVar[int]
    SEAT_FIELD_NUMBER: _ClassVar[int]
    MATCH_STARTED_FIELD_NUMBER: _ClassVar[int]
    ROUND_ENDED_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    MATCH_ENDED_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    match_id: str
    seat: int
    match_started: MatchStarted
    round_ended: RoundEnded
    fault: _match_pb2.Fault
    match_ended: MatchEnded
    message: str
    def __init__(self, match_id: _Optional[str] = ..., seat: _Optional[int] = ..., match_started: _Optional[_Union[MatchStarted, _Mapping]] = ..., round_ended: _Optional[_Union[RoundEnded, _Mapping]] = ..., fault: _Optional[_Union[_match_pb2.Fault, _Mapping]] = ..., match_ended: _Optional[_Union[MatchEnded, _Mapping]] = ..., message: _Optional[str] = ...) -> None: ...

class MatchStarted(_message.Message):
    __slots__ = ("seats", "rules", "clock", "deal_commitment")
    SEATS_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    CLOCK_FIELD_NUMBER: _ClassVar[int]
    DEAL_COMMITMENT_FIELD_NUMBER: _ClassVar[int]
    seats: _containers.RepeatedScalarFieldContainer[str]
    rules: _game_pb2.Rules
    clock: _match_pb2.Clock
    deal_commitment: str
    def __init__(self, seats: _Optional[_Iterable[str]] = ..., rules: _Optional[_Union[_game_pb2.Rules, _Mapping]] = ..., clock: _Optional[_Union[_match_pb2.Clock, _Mapping]] = ..., deal_commitment: _Optional[str] = ...) -> None: ...

class RoundEnded(_message.Message):
    __slots__ = ("round", "result", "tricks")
    ROUND_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    TRICKS_FIELD_NUMBER: _ClassVar[int]
    round: int
    result: _game_pb2.RoundResult
    tricks: _containers.RepeatedCompositeFieldContainer[_game_pb2.Trick]
    def __init__(self, round: _Optional[int] = ..., result: _Optional[_Union[_game_pb2.RoundResult, _Mapping]] = ..., tricks: _Optional[_Iterable[_Union[_game_pb2.Trick, _Mapping]]] = ...) -> None: ...

class MatchEnded(_message.Message):
    __slots__ = ("result", "deal_key")
    RESULT_FIELD_NUMBER: _ClassVar[int]
    DEAL_KEY_FIELD_NUMBER: _ClassVar[int]
    result: _match_pb2.MatchResult
    deal_key: str
    def __init__(self, result: _Optional[_Union[_match_pb2.MatchResult, _Mapping]] = ..., deal_key: _Optional[str] = ...) -> None: ...
