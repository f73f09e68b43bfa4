from brisca.v1 import match_pb2 as _match_pb2
from brisca.v1 import replay_pb2 as _replay_pb2
from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TournamentState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TOURNAMENT_STATE_UNSPECIFIED: _ClassVar[TournamentState]
    TOURNAMENT_STATE_RUNNING: _ClassVar[TournamentState]
    TOURNAMENT_STATE_FINISHED: _ClassVar[TournamentState]
    TOURNAMENT_STATE_CANCELLED: _ClassVar[TournamentState]

class Deals(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DEALS_UNSPECIFIED: _ClassVar[Deals]
    DEALS_DUPLICATE: _ClassVar[Deals]
    DEALS_INDEPENDENT: _ClassVar[Deals]

class SubmissionState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SUBMISSION_STATE_UNSPECIFIED: _ClassVar[SubmissionState]
    SUBMISSION_STATE_QUEUED: _ClassVar[SubmissionState]
    SUBMISSION_STATE_BUILDING: _ClassVar[SubmissionState]
    SUBMISSION_STATE_CHECKING: _ClassVar[SubmissionState]
    SUBMISSION_STATE_ACCEPTED: _ClassVar[SubmissionState]
    SUBMISSION_STATE_REFUSED: _ClassVar[SubmissionState]
TOURNAMENT_STATE_UNSPECIFIED: TournamentState
TOURNAMENT_STATE_RUNNING: TournamentState
TOURNAMENT_STATE_FINISHED: TournamentState
TOURNAMENT_STATE_CANCELLED: TournamentState
DEALS_UNSPECIFIED: Deals
DEALS_DUPLICATE: Deals
DEALS_INDEPENDENT: Deals
SUBMISSION_STATE_UNSPECIFIED: SubmissionState
SUBMISSION_STATE_QUEUED: SubmissionState
SUBMISSION_STATE_BUILDING: SubmissionState
SUBMISSION_STATE_CHECKING: SubmissionState
SUBMISSION_STATE_ACCEPTED: SubmissionState
SUBMISSION_STATE_REFUSED: SubmissionState

class Bot(_message.Message):
    __slots__ = ("name", "revoked", "connections", "version", "create_time", "unapproved", "active_version", "struck")
    NAME_FIELD_NUMBER: _ClassVar[int]
    REVOKED_FIELD_NUMBER: _ClassVar[int]
    CONNECTIONS_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    UNAPPROVED_FIELD_NUMBER: _ClassVar[int]
    ACTIVE_VERSION_FIELD_NUMBER: _ClassVar[int]
    STRUCK_FIELD_NUMBER: _ClassVar[int]
    name: str
    revoked: bool
    connections: int
    version: str
    create_time: _timestamp_pb2.Timestamp
    unapproved: bool
    active_version: int
    struck: bool
    def __init__(self, name: _Optional[str] = ..., revoked: bool = ..., connections: _Optional[int] = ..., version: _Optional[str] = ..., create_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., unapproved: bool = ..., active_version: _Optional[int] = ..., struck: bool = ...) -> None: ...

class IssuedToken(_message.Message):
    __slots__ = ("bot", "token")
    BOT_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    bot: Bot
    token: str
    def __init__(self, bot: _Optional[_Union[Bot, _Mapping]] = ..., token: _Optional[str] = ...) -> None: ...

class TournamentSettings(_message.Message):
    __slots__ = ("name", "matches", "deals", "matches_at_once", "rules", "clock", "faults", "schedule", "third_place", "swiss_rounds", "stage", "seeding")
    NAME_FIELD_NUMBER: _ClassVar[int]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    DEALS_FIELD_NUMBER: _ClassVar[int]
    MATCHES_AT_ONCE_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    CLOCK_FIELD_NUMBER: _ClassVar[int]
    FAULTS_FIELD_NUMBER: _ClassVar[int]
    SCHEDULE_FIELD_NUMBER: _ClassVar[int]
    THIRD_PLACE_FIELD_NUMBER: _ClassVar[int]
    SWISS_ROUNDS_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    SEEDING_FIELD_NUMBER: _ClassVar[int]
    name: str
    matches: int
    deals: Deals
    matches_at_once: int
    rules: RuleSettings
    clock: ClockSettings
    faults: FaultSettings
    schedule: str
    third_place: bool
    swiss_rounds: int
    stage: _containers.RepeatedCompositeFieldContainer[StageSettings]
    seeding: str
    def __init__(self, name: _Optional[str] = ..., matches: _Optional[int] = ..., deals: _Optional[_Union[Deals, str]] = ..., matches_at_once: _Optional[int] = ..., rules: _Optional[_Union[RuleSettings, _Mapping]] = ..., clock: _Optional[_Union[ClockSettings, _Mapping]] = ..., faults: _Optional[_Union[FaultSettings, _Mapping]] = ..., schedule: _Optional[str] = ..., third_place: bool = ..., swiss_rounds: _Optional[int] = ..., stage: _Optional[_Iterable[_Union[StageSettings, _Mapping]]] = ..., seeding: _Optional[str] = ...) -> None: ...

class StageSettings(_message.Message):
    __slots__ = ("name", "schedule", "matches", "advance", "third_place", "swiss_rounds", "rules", "clock")
    NAME_FIELD_NUMBER: _ClassVar[int]
    SCHEDULE_FIELD_NUMBER: _ClassVar[int]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    ADVANCE_FIELD_NUMBER: _ClassVar[int]
    THIRD_PLACE_FIELD_NUMBER: _ClassVar[int]
    SWISS_ROUNDS_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    CLOCK_FIELD_NUMBER: _ClassVar[int]
    name: str
    schedule: str
    matches: int
    advance: int
    third_place: bool
    swiss_rounds: int
    rules: RuleSettings
    clock: ClockSettings
    def __init__(self, name: _Optional[str] = ..., schedule: _Optional[str] = ..., matches: _Optional[int] = ..., advance: _Optional[int] = ..., third_place: bool = ..., swiss_rounds: _Optional[int] = ..., rules: _Optional[_Union[RuleSettings, _Mapping]] = ..., clock: _Optional[_Union[ClockSettings, _Mapping]] = ...) -> None: ...

class RuleSettings(_message.Message):
    __slots__ = ("players", "rounds_to_win", "exchange", "black_hand")
    PLAYERS_FIELD_NUMBER: _ClassVar[int]
    ROUNDS_TO_WIN_FIELD_NUMBER: _ClassVar[int]
    EXCHANGE_FIELD_NUMBER: _ClassVar[int]
    BLACK_HAND_FIELD_NUMBER: _ClassVar[int]
    players: int
    rounds_to_win: int
    exchange: bool
    black_hand: bool
    def __init__(self, players: _Optional[int] = ..., rounds_to_win: _Optional[int] = ..., exchange: bool = ..., black_hand: bool = ...) -> None: ...

class ClockSettings(_message.Message):
    __slots__ = ("move", "bank", "lag", "join", "untimed")
    MOVE_FIELD_NUMBER: _ClassVar[int]
    BANK_FIELD_NUMBER: _ClassVar[int]
    LAG_FIELD_NUMBER: _ClassVar[int]
    JOIN_FIELD_NUMBER: _ClassVar[int]
    UNTIMED_FIELD_NUMBER: _ClassVar[int]
    move: _duration_pb2.Duration
    bank: _duration_pb2.Duration
    lag: _duration_pb2.Duration
    join: _duration_pb2.Duration
    untimed: bool
    def __init__(self, move: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., bank: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., lag: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., join: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., untimed: bool = ...) -> None: ...

class FaultSettings(_message.Message):
    __slots__ = ("strikes", "bench_after")
    STRIKES_FIELD_NUMBER: _ClassVar[int]
    BENCH_AFTER_FIELD_NUMBER: _ClassVar[int]
    strikes: int
    bench_after: int
    def __init__(self, strikes: _Optional[int] = ..., bench_after: _Optional[int] = ...) -> None: ...

class Tournament(_message.Message):
    __slots__ = ("id", "state", "settings", "bots", "references", "automatic", "create_time", "stored_matches", "scheduled_matches")
    ID_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    BOTS_FIELD_NUMBER: _ClassVar[int]
    REFERENCES_FIELD_NUMBER: _ClassVar[int]
    AUTOMATIC_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    STORED_MATCHES_FIELD_NUMBER: _ClassVar[int]
    SCHEDULED_MATCHES_FIELD_NUMBER: _ClassVar[int]
    id: int
    state: TournamentState
    settings: TournamentSettings
    bots: _containers.RepeatedScalarFieldContainer[str]
    references: _containers.RepeatedScalarFieldContainer[str]
    automatic: bool
    create_time: _timestamp_pb2.Timestamp
    stored_matches: int
    scheduled_matches: int
    def __init__(self, id: _Optional[int] = ..., state: _Optional[_Union[TournamentState, str]] = ..., settings: _Optional[_Union[TournamentSettings, _Mapping]] = ..., bots: _Optional[_Iterable[str]] = ..., references: _Optional[_Iterable[str]] = ..., automatic: bool = ..., create_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., stored_matches: _Optional[int] = ..., scheduled_matches: _Optional[int] = ...) -> None: ...

class Standing(_message.Message):
    __slots__ = ("rank", "bot", "status", "reason", "reference", "version", "played", "won", "lost", "rounds_won", "rounds_lost", "points_for", "points_against", "forfeits", "walkovers", "faults", "rating", "thinking_ms", "wins_against")
    class FaultsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    class WinsAgainstEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    RANK_FIELD_NUMBER: _ClassVar[int]
    BOT_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    PLAYED_FIELD_NUMBER: _ClassVar[int]
    WON_FIELD_NUMBER: _ClassVar[int]
    LOST_FIELD_NUMBER: _ClassVar[int]
    ROUNDS_WON_FIELD_NUMBER: _ClassVar[int]
    ROUNDS_LOST_FIELD_NUMBER: _ClassVar[int]
    POINTS_FOR_FIELD_NUMBER: _ClassVar[int]
    POINTS_AGAINST_FIELD_NUMBER: _ClassVar[int]
    FORFEITS_FIELD_NUMBER: _ClassVar[int]
    WALKOVERS_FIELD_NUMBER: _ClassVar[int]
    FAULTS_FIELD_NUMBER: _ClassVar[int]
    RATING_FIELD_NUMBER: _ClassVar[int]
    THINKING_MS_FIELD_NUMBER: _ClassVar[int]
    WINS_AGAINST_FIELD_NUMBER: _ClassVar[int]
    rank: int
    bot: str
    status: str
    reason: str
    reference: bool
    version: str
    played: int
    won: int
    lost: int
    rounds_won: int
    rounds_lost: int
    points_for: int
    points_against: int
    forfeits: int
    walkovers: int
    faults: _containers.ScalarMap[str, int]
    rating: Rating
    thinking_ms: ThinkingTime
    wins_against: _containers.ScalarMap[str, int]
    def __init__(self, rank: _Optional[int] = ..., bot: _Optional[str] = ..., status: _Optional[str] = ..., reason: _Optional[str] = ..., reference: bool = ..., version: _Optional[str] = ..., played: _Optional[int] = ..., won: _Optional[int] = ..., lost: _Optional[int] = ..., rounds_won: _Optional[int] = ..., rounds_lost: _Optional[int] = ..., points_for: _Optional[int] = ..., points_against: _Optional[int] = ..., forfeits: _Optional[int] = ..., walkovers: _Optional[int] = ..., faults: _Optional[_Mapping[str, int]] = ..., rating: _Optional[_Union[Rating, _Mapping]] = ..., thinking_ms: _Optional[_Union[ThinkingTime, _Mapping]] = ..., wins_against: _Optional[_Mapping[str, int]] = ...) -> None: ...

class Stage(_message.Message):
    __slots__ = ("name", "schedule", "state", "advance", "advanced", "drawn", "standings", "rounds", "scores", "buchholz")
    class ScoresEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class BuchholzEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    SCHEDULE_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    ADVANCE_FIELD_NUMBER: _ClassVar[int]
    ADVANCED_FIELD_NUMBER: _ClassVar[int]
    DRAWN_FIELD_NUMBER: _ClassVar[int]
    STANDINGS_FIELD_NUMBER: _ClassVar[int]
    ROUNDS_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    BUCHHOLZ_FIELD_NUMBER: _ClassVar[int]
    name: str
    schedule: str
    state: str
    advance: int
    advanced: _containers.RepeatedScalarFieldContainer[str]
    drawn: _containers.RepeatedScalarFieldContainer[str]
    standings: _containers.RepeatedCompositeFieldContainer[Standing]
    rounds: _containers.RepeatedCompositeFieldContainer[StageRound]
    scores: _containers.ScalarMap[str, float]
    buchholz: _containers.ScalarMap[str, float]
    def __init__(self, name: _Optional[str] = ..., schedule: _Optional[str] = ..., state: _Optional[str] = ..., advance: _Optional[int] = ..., advanced: _Optional[_Iterable[str]] = ..., drawn: _Optional[_Iterable[str]] = ..., standings: _Optional[_Iterable[_Union[Standing, _Mapping]]] = ..., rounds: _Optional[_Iterable[_Union[StageRound, _Mapping]]] = ..., scores: _Optional[_Mapping[str, float]] = ..., buchholz: _Optional[_Mapping[str, float]] = ...) -> None: ...

class StageRound(_message.Message):
    __slots__ = ("name", "pairings")
    NAME_FIELD_NUMBER: _ClassVar[int]
    PAIRINGS_FIELD_NUMBER: _ClassVar[int]
    name: str
    pairings: _containers.RepeatedCompositeFieldContainer[StagePairing]
    def __init__(self, name: _Optional[str] = ..., pairings: _Optional[_Iterable[_Union[StagePairing, _Mapping]]] = ...) -> None: ...

class StagePairing(_message.Message):
    __slots__ = ("bots", "seeds", "won", "winner", "decided_by")
    BOTS_FIELD_NUMBER: _ClassVar[int]
    SEEDS_FIELD_NUMBER: _ClassVar[int]
    WON_FIELD_NUMBER: _ClassVar[int]
    WINNER_FIELD_NUMBER: _ClassVar[int]
    DECIDED_BY_FIELD_NUMBER: _ClassVar[int]
    bots: _containers.RepeatedScalarFieldContainer[str]
    seeds: _containers.RepeatedScalarFieldContainer[int]
    won: _containers.RepeatedScalarFieldContainer[int]
    winner: str
    decided_by: str
    def __init__(self, bots: _Optional[_Iterable[str]] = ..., seeds: _Optional[_Iterable[int]] = ..., won: _Optional[_Iterable[int]] = ..., winner: _Optional[str] = ..., decided_by: _Optional[str] = ...) -> None: ...

class Rating(_message.Message):
    __slots__ = ("elo", "elo_low", "elo_high", "elo_labels", "elo_group", "los_next")
    ELO_FIELD_NUMBER: _ClassVar[int]
    ELO_LOW_FIELD_NUMBER: _ClassVar[int]
    ELO_HIGH_FIELD_NUMBER: _ClassVar[int]
    ELO_LABELS_FIELD_NUMBER: _ClassVar[int]
    ELO_GROUP_FIELD_NUMBER: _ClassVar[int]
    LOS_NEXT_FIELD_NUMBER: _ClassVar[int]
    elo: float
    elo_low: float
    elo_high: float
    elo_labels: _containers.RepeatedScalarFieldContainer[str]
    elo_group: int
    los_next: float
    def __init__(self, elo: _Optional[float] = ..., elo_low: _Optional[float] = ..., elo_high: _Optional[float] = ..., elo_labels: _Optional[_Iterable[str]] = ..., elo_group: _Optional[int] = ..., los_next: _Optional[float] = ...) -> None: ...

class ThinkingTime(_message.Message):
    __slots__ = ("median", "p99", "most")
    MEDIAN_FIELD_NUMBER: _ClassVar[int]
    P99_FIELD_NUMBER: _ClassVar[int]
    MOST_FIELD_NUMBER: _ClassVar[int]
    median: float
    p99: float
    most: float
    def __init__(self, median: _Optional[float] = ..., p99: _Optional[float] = ..., most: _Optional[float] = ...) -> None: ...

class Correction(_message.Message):
    __slots__ = ("time", "kind", "bot", "reason")
    TIME_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    BOT_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    time: _timestamp_pb2.Timestamp
    kind: str
    bot: str
    reason: str
    def __init__(self, time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., kind: _Optional[str] = ..., bot: _Optional[str] = ..., reason: _Optional[str] = ...) -> None: ...

class Match(_message.Message):
    __slots__ = ("match_id", "sides", "result", "points", "moves", "faults", "versions")
    MATCH_ID_FIELD_NUMBER: _ClassVar[int]
    SIDES_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    MOVES_FIELD_NUMBER: _ClassVar[int]
    FAULTS_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    match_id: str
    sides: _containers.RepeatedScalarFieldContainer[str]
    result: _match_pb2.MatchResult
    points: _containers.RepeatedScalarFieldContainer[int]
    moves: int
    faults: _containers.RepeatedScalarFieldContainer[int]
    versions: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, match_id: _Optional[str] = ..., sides: _Optional[_Iterable[str]] = ..., result: _Optional[_Union[_match_pb2.MatchResult, _Mapping]] = ..., points: _Optional[_Iterable[int]] = ..., moves: _Optional[int] = ..., faults: _Optional[_Iterable[int]] = ..., versions: _Optional[_Iterable[int]] = ...) -> None: ...

class LeagueRow(_message.Message):
    __slots__ = ("rank", "bot", "tournaments", "won", "lost", "rating", "provisional", "forfeits", "walkovers", "version", "active_version", "deduction")
    RANK_FIELD_NUMBER: _ClassVar[int]
    BOT_FIELD_NUMBER: _ClassVar[int]
    TOURNAMENTS_FIELD_NUMBER: _ClassVar[int]
    WON_FIELD_NUMBER: _ClassVar[int]
    LOST_FIELD_NUMBER: _ClassVar[int]
    RATING_FIELD_NUMBER: _ClassVar[int]
    PROVISIONAL_FIELD_NUMBER: _ClassVar[int]
    FORFEITS_FIELD_NUMBER: _ClassVar[int]
    WALKOVERS_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    ACTIVE_VERSION_FIELD_NUMBER: _ClassVar[int]
    DEDUCTION_FIELD_NUMBER: _ClassVar[int]
    rank: int
    bot: str
    tournaments: int
    won: int
    lost: int
    rating: Rating
    provisional: bool
    forfeits: int
    walkovers: int
    version: int
    active_version: int
    deduction: float
    def __init__(self, rank: _Optional[int] = ..., bot: _Optional[str] = ..., tournaments: _Optional[int] = ..., won: _Optional[int] = ..., lost: _Optional[int] = ..., rating: _Optional[_Union[Rating, _Mapping]] = ..., provisional: bool = ..., forfeits: _Optional[int] = ..., walkovers: _Optional[int] = ..., version: _Optional[int] = ..., active_version: _Optional[int] = ..., deduction: _Optional[float] = ...) -> None: ...

class Submission(_message.Message):
    __slots__ = ("id", "bot", "state", "create_time", "ahead", "version", "findings", "log", "waiting", "needs_organiser")
    ID_FIELD_NUMBER: _ClassVar[int]
    BOT_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    AHEAD_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    LOG_FIELD_NUMBER: _ClassVar[int]
    WAITING_FIELD_NUMBER: _ClassVar[int]
    NEEDS_ORGANISER_FIELD_NUMBER: _ClassVar[int]
    id: int
    bot: str
    state: SubmissionState
    create_time: _timestamp_pb2.Timestamp
    ahead: int
    version: int
    findings: _containers.RepeatedCompositeFieldContainer[Finding]
    log: str
    waiting: str
    needs_organiser: bool
    def __init__(self, id: _Optional[int] = ..., bot: _Optional[str] = ..., state: _Optional[_Union[SubmissionState, str]] = ..., create_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., ahead: _Optional[int] = ..., version: _Optional[int] = ..., findings: _Optional[_Iterable[_Union[Finding, _Mapping]]] = ..., log: _Optional[str] = ..., waiting: _Optional[str] = ..., needs_organiser: bool = ...) -> None: ...

class Finding(_message.Message):
    __slots__ = ("check", "verdict", "text", "cure", "output")
    CHECK_FIELD_NUMBER: _ClassVar[int]
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    CURE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    check: str
    verdict: str
    text: str
    cure: str
    output: str
    def __init__(self, check: _Optional[str] = ..., verdict: _Optional[str] = ..., text: _Optional[str] = ..., cure: _Optional[str] = ..., output: _Optional[str] = ...) -> None: ...

class Version(_message.Message):
    __slots__ = ("number", "active", "create_time", "league")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    ACTIVE_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    LEAGUE_FIELD_NUMBER: _ClassVar[int]
    number: int
    active: bool
    create_time: _timestamp_pb2.Timestamp
    league: LeagueRow
    def __init__(self, number: _Optional[int] = ..., active: bool = ..., create_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., league: _Optional[_Union[LeagueRow, _Mapping]] = ...) -> None: ...

class BatchCreateBotsRequest(_message.Message):
    __slots__ = ("names", "by_invite")
    NAMES_FIELD_NUMBER: _ClassVar[int]
    BY_INVITE_FIELD_NUMBER: _ClassVar[int]
    names: _containers.RepeatedScalarFieldContainer[str]
    by_invite: bool
    def __init__(self, names: _Optional[_Iterable[str]] = ..., by_invite: bool = ...) -> None: ...

class BatchCreateBotsResponse(_message.Message):
    __slots__ = ("issued",)
    ISSUED_FIELD_NUMBER: _ClassVar[int]
    issued: _containers.RepeatedCompositeFieldContainer[IssuedToken]
    def __init__(self, issued: _Optional[_Iterable[_Union[IssuedToken, _Mapping]]] = ...) -> None: ...

class ListBotsRequest(_message.Message):
    __slots__ = ("page_size", "page_token")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListBotsResponse(_message.Message):
    __slots__ = ("bots", "next_page_token")
    BOTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    bots: _containers.RepeatedCompositeFieldContainer[Bot]
    next_page_token: str
    def __init__(self, bots: _Optional[_Iterable[_Union[Bot, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class RekeyBotRequest(_message.Message):
    __slots__ = ("name", "replaced_token_hash")
    NAME_FIELD_NUMBER: _ClassVar[int]
    REPLACED_TOKEN_HASH_FIELD_NUMBER: _ClassVar[int]
    name: str
    replaced_token_hash: bytes
    def __init__(self, name: _Optional[str] = ..., replaced_token_hash: _Optional[bytes] = ...) -> None: ...

class RekeyBotResponse(_message.Message):
    __slots__ = ("issued",)
    ISSUED_FIELD_NUMBER: _ClassVar[int]
    issued: IssuedToken
    def __init__(self, issued: _Optional[_Union[IssuedToken, _Mapping]] = ...) -> None: ...

class RevokeBotRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class RevokeBotResponse(_message.Message):
    __slots__ = ("bot",)
    BOT_FIELD_NUMBER: _ClassVar[int]
    bot: Bot
    def __init__(self, bot: _Optional[_Union[Bot, _Mapping]] = ...) -> None: ...

class CreateTournamentRequest(_message.Message):
    __slots__ = ("bots", "references", "settings", "validate_only")
    BOTS_FIELD_NUMBER: _ClassVar[int]
    REFERENCES_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_ONLY_FIELD_NUMBER: _ClassVar[int]
    bots: _containers.RepeatedScalarFieldContainer[str]
    references: _containers.RepeatedScalarFieldContainer[str]
    settings: TournamentSettings
    validate_only: bool
    def __init__(self, bots: _Optional[_Iterable[str]] = ..., references: _Optional[_Iterable[str]] = ..., settings: _Optional[_Union[TournamentSettings, _Mapping]] = ..., validate_only: bool = ...) -> None: ...

class CreateTournamentResponse(_message.Message):
    __slots__ = ("tournament", "preview")
    TOURNAMENT_FIELD_NUMBER: _ClassVar[int]
    PREVIEW_FIELD_NUMBER: _ClassVar[int]
    tournament: Tournament
    preview: TournamentPreview
    def __init__(self, tournament: _Optional[_Union[Tournament, _Mapping]] = ..., preview: _Optional[_Union[TournamentPreview, _Mapping]] = ...) -> None: ...

class TournamentPreview(_message.Message):
    __slots__ = ("duration", "untimed_bots", "versions", "left_out")
    class VersionsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    class LeftOutEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    DURATION_FIELD_NUMBER: _ClassVar[int]
    UNTIMED_BOTS_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    LEFT_OUT_FIELD_NUMBER: _ClassVar[int]
    duration: _duration_pb2.Duration
    untimed_bots: _containers.RepeatedScalarFieldContainer[str]
    versions: _containers.ScalarMap[str, int]
    left_out: _containers.ScalarMap[str, str]
    def __init__(self, duration: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., untimed_bots: _Optional[_Iterable[str]] = ..., versions: _Optional[_Mapping[str, int]] = ..., left_out: _Optional[_Mapping[str, str]] = ...) -> None: ...

class GetTournamentRequest(_message.Message):
    __slots__ = ("tournament",)
    TOURNAMENT_FIELD_NUMBER: _ClassVar[int]
    tournament: str
    def __init__(self, tournament: _Optional[str] = ...) -> None: ...

class GetTournamentResponse(_message.Message):
    __slots__ = ("tournament", "standings", "moves", "fingerprint", "corrections", "stages")
    TOURNAMENT_FIELD_NUMBER: _ClassVar[int]
    STANDINGS_FIELD_NUMBER: _ClassVar[int]
    MOVES_FIELD_NUMBER: _ClassVar[int]
    FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    CORRECTIONS_FIELD_NUMBER: _ClassVar[int]
    STAGES_FIELD_NUMBER: _ClassVar[int]
    tournament: Tournament
    standings: _containers.RepeatedCompositeFieldContainer[Standing]
    moves: int
    fingerprint: str
    corrections: _containers.RepeatedCompositeFieldContainer[Correction]
    stages: _containers.RepeatedCompositeFieldContainer[Stage]
    def __init__(self, tournament: _Optional[_Union[Tournament, _Mapping]] = ..., standings: _Optional[_Iterable[_Union[Standing, _Mapping]]] = ..., moves: _Optional[int] = ..., fingerprint: _Optional[str] = ..., corrections: _Optional[_Iterable[_Union[Correction, _Mapping]]] = ..., stages: _Optional[_Iterable[_Union[Stage, _Mapping]]] = ...) -> None: ...

class ListTournamentsRequest(_message.Message):
    __slots__ = ("page_size", "page_token")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListTournamentsResponse(_message.Message):
    __slots__ = ("tournaments", "next_page_token")
    TOURNAMENTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    tournaments: _containers.RepeatedCompositeFieldContainer[Tournament]
    next_page_token: str
    def __init__(self, tournaments: _Optional[_Iterable[_Union[Tournament, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class CancelTournamentRequest(_message.Message):
    __slots__ = ("tournament",)
    TOURNAMENT_FIELD_NUMBER: _ClassVar[int]
    tournament: str
    def __init__(self, tournament: _Optional[str] = ...) -> None: ...

class CancelTournamentResponse(_message.Message):
    __slots__ = ("tournament",)
    TOURNAMENT_FIELD_NUMBER: _ClassVar[int]
    tournament: Tournament
    def __init__(self, tournament: _Optional[_Union[Tournament, _Mapping]] = ...) -> None: ...

class WatchTournamentRequest(_message.Message):
    __slots__ = ("tournament", "cursor")
    TOURNAMENT_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    tournament: str
    cursor: str
    def __init__(self, tournament: _Optional[str] = ..., cursor: _Optional[str] = ...) -> None: ...

class WatchTournamentResponse(_message.Message):
    __slots__ = ("matches", "cursor")
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    matches: _containers.RepeatedCompositeFieldContainer[Match]
    cursor: str
    def __init__(self, matches: _Optional[_Iterable[_Union[Match, _Mapping]]] = ..., cursor: _Optional[str] = ...) -> None: ...

class ListMatchesRequest(_message.Message):
    __slots__ = ("tournament", "bot", "page_size", "page_token")
    TOURNAMENT_FIELD_NUMBER: _ClassVar[int]
    BOT_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    tournament: str
    bot: str
    page_size: int
    page_token: str
    def __init__(self, tournament: _Optional[str] = ..., bot: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListMatchesResponse(_message.Message):
    __slots__ = ("matches", "next_page_token")
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    matches: _containers.RepeatedCompositeFieldContainer[Match]
    next_page_token: str
    def __init__(self, matches: _Optional[_Iterable[_Union[Match, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetReplayRequest(_message.Message):
    __slots__ = ("match_id",)
    MATCH_ID_FIELD_NUMBER: _ClassVar[int]
    match_id: str
    def __init__(self, match_id: _Optional[str] = ...) -> None: ...

class GetReplayResponse(_message.Message):
    __slots__ = ("replay",)
    REPLAY_FIELD_NUMBER: _ClassVar[int]
    replay: _replay_pb2.Replay
    def __init__(self, replay: _Optional[_Union[_replay_pb2.Replay, _Mapping]] = ...) -> None: ...

class GetLeagueRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetLeagueResponse(_message.Message):
    __slots__ = ("rows", "tournaments")
    ROWS_FIELD_NUMBER: _ClassVar[int]
    TOURNAMENTS_FIELD_NUMBER: _ClassVar[int]
    rows: _containers.RepeatedCompositeFieldContainer[LeagueRow]
    tournaments: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, rows: _Optional[_Iterable[_Union[LeagueRow, _Mapping]]] = ..., tournaments: _Optional[_Iterable[int]] = ...) -> None: ...

class SubmitBotRequest(_message.Message):
    __slots__ = ("bot", "size", "data")
    BOT_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    bot: str
    size: int
    data: bytes
    def __init__(self, bot: _Optional[str] = ..., size: _Optional[int] = ..., data: _Optional[bytes] = ...) -> None: ...

class SubmitBotResponse(_message.Message):
    __slots__ = ("submission",)
    SUBMISSION_FIELD_NUMBER: _ClassVar[int]
    submission: Submission
    def __init__(self, submission: _Optional[_Union[Submission, _Mapping]] = ...) -> None: ...

class GetSubmissionRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: int
    def __init__(self, id: _Optional[int] = ...) -> None: ...

class GetSubmissionResponse(_message.Message):
    __slots__ = ("submission",)
    SUBMISSION_FIELD_NUMBER: _ClassVar[int]
    submission: Submission
    def __init__(self, submission: _Optional[_Union[Submission, _Mapping]] = ...) -> None: ...

class ListVersionsRequest(_message.Message):
    __slots__ = ("bot",)
    BOT_FIELD_NUMBER: _ClassVar[int]
    bot: str
    def __init__(self, bot: _Optional[str] = ...) -> None: ...

class ListVersionsResponse(_message.Message):
    __slots__ = ("versions",)
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    versions: _containers.RepeatedCompositeFieldContainer[Version]
    def __init__(self, versions: _Optional[_Iterable[_Union[Version, _Mapping]]] = ...) -> None: ...

class ActivateVersionRequest(_message.Message):
    __slots__ = ("bot", "version", "return_at_once")
    BOT_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    RETURN_AT_ONCE_FIELD_NUMBER: _ClassVar[int]
    bot: str
    version: int
    return_at_once: bool
    def __init__(self, bot: _Optional[str] = ..., version: _Optional[int] = ..., return_at_once: bool = ...) -> None: ...

class ActivateVersionResponse(_message.Message):
    __slots__ = ("bot", "submission")
    BOT_FIELD_NUMBER: _ClassVar[int]
    SUBMISSION_FIELD_NUMBER: _ClassVar[int]
    bot: Bot
    submission: Submission
    def __init__(self, bot: _Optional[_Union[Bot, _Mapping]] = ..., submission: _Optional[_Union[Submission, _Mapping]] = ...) -> None: ...

class ApproveBotRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class ApproveBotResponse(_message.Message):
    __slots__ = ("bot",)
    BOT_FIELD_NUMBER: _ClassVar[int]
    bot: Bot
    def __init__(self, bot: _Optional[_Union[Bot, _Mapping]] = ...) -> None: ...

class StrikeBotRequest(_message.Message):
    __slots__ = ("name", "reason", "undo", "everywhere")
    NAME_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    UNDO_FIELD_NUMBER: _ClassVar[int]
    EVERYWHERE_FIELD_NUMBER: _ClassVar[int]
    name: str
    reason: str
    undo: bool
    everywhere: bool
    def __init__(self, name: _Optional[str] = ..., reason: _Optional[str] = ..., undo: bool = ..., everywhere: bool = ...) -> None: ...

class StrikeBotResponse(_message.Message):
    __slots__ = ("bot", "matches")
    BOT_FIELD_NUMBER: _ClassVar[int]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    bot: Bot
    matches: int
    def __init__(self, bot: _Optional[_Union[Bot, _Mapping]] = ..., matches: _Optional[int] = ...) -> None: ...

class CreateChallengeRequest(_message.Message):
    __slots__ = ("bot", "opponent", "draft")
    BOT_FIELD_NUMBER: _ClassVar[int]
    OPPONENT_FIELD_NUMBER: _ClassVar[int]
    DRAFT_FIELD_NUMBER: _ClassVar[int]
    bot: str
    opponent: str
    draft: str
    def __init__(self, bot: _Optional[str] = ..., opponent: _Optional[str] = ..., draft: _Optional[str] = ...) -> None: ...

class CreateChallengeResponse(_message.Message):
    __slots__ = ("tournament",)
    TOURNAMENT_FIELD_NUMBER: _ClassVar[int]
    tournament: Tournament
    def __init__(self, tournament: _Optional[_Union[Tournament, _Mapping]] = ...) -> None: ...

class GetSourceRequest(_message.Message):
    __slots__ = ("bot", "version")
    BOT_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    bot: str
    version: int
    def __init__(self, bot: _Optional[str] = ..., version: _Optional[int] = ...) -> None: ...

class GetSourceResponse(_message.Message):
    __slots__ = ("data",)
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...

class SetDeadlineRequest(_message.Message):
    __slots__ = ("deadline",)
    DEADLINE_FIELD_NUMBER: _ClassVar[int]
    deadline: _timestamp_pb2.Timestamp
    def __init__(self, deadline: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class SetDeadlineResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class SetNoticeRequest(_message.Message):
    __slots__ = ("text",)
    TEXT_FIELD_NUMBER: _ClassVar[int]
    text: str
    def __init__(self, text: _Optional[str] = ...) -> None: ...

class SetNoticeResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
