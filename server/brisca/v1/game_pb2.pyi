from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Suit(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SUIT_UNSPECIFIED: _ClassVar[Suit]
    SUIT_OROS: _ClassVar[Suit]
    SUIT_COPAS: _ClassVar[Suit]
    SUIT_ESPADAS: _ClassVar[Suit]
    SUIT_BASTOS: _ClassVar[Suit]

class Card(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CARD_UNSPECIFIED: _ClassVar[Card]
    CARD_OROS_1: _ClassVar[Card]
    CARD_OROS_2: _ClassVar[Card]
    CARD_OROS_3: _ClassVar[Card]
    CARD_OROS_4: _ClassVar[Card]
    CARD_OROS_5: _ClassVar[Card]
    CARD_OROS_6: _ClassVar[Card]
    CARD_OROS_7: _ClassVar[Card]
    CARD_OROS_10: _ClassVar[Card]
    CARD_OROS_11: _ClassVar[Card]
    CARD_OROS_12: _ClassVar[Card]
    CARD_COPAS_1: _ClassVar[Card]
    CARD_COPAS_2: _ClassVar[Card]
    CARD_COPAS_3: _ClassVar[Card]
    CARD_COPAS_4: _ClassVar[Card]
    CARD_COPAS_5: _ClassVar[Card]
    CARD_COPAS_6: _ClassVar[Card]
    CARD_COPAS_7: _ClassVar[Card]
    CARD_COPAS_10: _ClassVar[Card]
    CARD_COPAS_11: _ClassVar[Card]
    CARD_COPAS_12: _ClassVar[Card]
    CARD_ESPADAS_1: _ClassVar[Card]
    CARD_ESPADAS_2: _ClassVar[Card]
    CARD_ESPADAS_3: _ClassVar[Card]
    CARD_ESPADAS_4: _ClassVar[Card]
    CARD_ESPADAS_5: _ClassVar[Card]
    CARD_ESPADAS_6: _ClassVar[Card]
    CARD_ESPADAS_7: _ClassVar[Card]
    CARD_ESPADAS_10: _ClassVar[Card]
    CARD_ESPADAS_11: _ClassVar[Card]
    CARD_ESPADAS_12: _ClassVar[Card]
    CARD_BASTOS_1: _ClassVar[Card]
    CARD_BASTOS_2: _ClassVar[Card]
    CARD_BASTOS_3: _ClassVar[Card]
    CARD_BASTOS_4: _ClassVar[Card]
    CARD_BASTOS_5: _ClassVar[Card]
    CARD_BASTOS_6: _ClassVar[Card]
    CARD_BASTOS_7: _ClassVar[Card]
    CARD_BASTOS_10: _ClassVar[Card]
    CARD_BASTOS_11: _ClassVar[Card]
    CARD_BASTOS_12: _ClassVar[Card]

class ActionKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ACTION_KIND_UNSPECIFIED: _ClassVar[ActionKind]
    ACTION_KIND_PLAY: _ClassVar[ActionKind]
    ACTION_KIND_EXCHANGE: _ClassVar[ActionKind]
    ACTION_KIND_BLACK_HAND: _ClassVar[ActionKind]

class RoundEnding(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ROUND_ENDING_UNSPECIFIED: _ClassVar[RoundEnding]
    ROUND_ENDING_POINTS: _ClassVar[RoundEnding]
    ROUND_ENDING_LAST_TRICK: _ClassVar[RoundEnding]
    ROUND_ENDING_BLACK_HAND: _ClassVar[RoundEnding]
SUIT_UNSPECIFIED: Suit
SUIT_OROS: Suit
SUIT_COPAS: Suit
SUIT_ESPADAS: Suit
SUIT_BASTOS: Suit
CARD_UNSPECIFIED: Card
CARD_OROS_1: Card
CARD_OROS_2: Card
CARD_OROS_3: Card
CARD_OROS_4: Card
CARD_OROS_5: Card
CARD_OROS_6: Card
CARD_OROS_7: Card
CARD_OROS_10: Card
CARD_OROS_11: Card
CARD_OROS_12: Card
CARD_COPAS_1: Card
CARD_COPAS_2: Card
CARD_COPAS_3: Card
CARD_COPAS_4: Card
CARD_COPAS_5: Card
CARD_COPAS_6: Card
CARD_COPAS_7: Card
CARD_COPAS_10: Card
CARD_COPAS_11: Card
CARD_COPAS_12: Card
CARD_ESPADAS_1: Card
CARD_ESPADAS_2: Card
CARD_ESPADAS_3: Card
CARD_ESPADAS_4: Card
CARD_ESPADAS_5: Card
CARD_ESPADAS_6: Card
CARD_ESPADAS_7: Card
CARD_ESPADAS_10: Card
CARD_ESPADAS_11: Card
CARD_ESPADAS_12: Card
CARD_BASTOS_1: Card
CARD_BASTOS_2: Card
CARD_BASTOS_3: Card
CARD_BASTOS_4: Card
CARD_BASTOS_5: Card
CARD_BASTOS_6: Card
CARD_BASTOS_7: Card
CARD_BASTOS_10: Card
CARD_BASTOS_11: Card
CARD_BASTOS_12: Card
ACTION_KIND_UNSPECIFIED: ActionKind
ACTION_KIND_PLAY: ActionKind
ACTION_KIND_EXCHANGE: ActionKind
ACTION_KIND_BLACK_HAND: ActionKind
ROUND_ENDING_UNSPECIFIED: RoundEnding
ROUND_ENDING_POINTS: RoundEnding
ROUND_ENDING_LAST_TRICK: RoundEnding
ROUND_ENDING_BLACK_HAND: RoundEnding

class Rules(_message.Message):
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

class Action(_message.Message):
    __slots__ = ("kind", "card")
    KIND_FIELD_NUMBER: _ClassVar[int]
    CARD_FIELD_NUMBER: _ClassVar[int]
    kind: ActionKind
    card: Card
    def __init__(self, kind: _Optional[_Union[ActionKind, str]] = ..., card: _Optional[_Union[Card, str]] = ...) -> None: ...

class Trick(_message.Message):
    __slots__ = ("leader", "cards", "winning_seat")
    LEADER_FIELD_NUMBER: _ClassVar[int]
    CARDS_FIELD_NUMBER: _ClassVar[int]
    WINNING_SEAT_FIELD_NUMBER: _ClassVar[int]
    leader: int
    cards: _containers.RepeatedScalarFieldContainer[Card]
    winning_seat: int
    def __init__(self, leader: _Optional[int] = ..., cards: _Optional[_Iterable[_Union[Card, str]]] = ..., winning_seat: _Optional[int] = ...) -> None: ...

class Exchange(_message.Message):
    __slots__ = ("seat", "tricks_played", "given", "taken")
    SEAT_FIELD_NUMBER: _ClassVar[int]
    TRICKS_PLAYED_FIELD_NUMBER: _ClassVar[int]
    GIVEN_FIELD_NUMBER: _ClassVar[int]
    TAKEN_FIELD_NUMBER: _ClassVar[int]
    seat: int
    tricks_played: int
    given: Card
    taken: Card
    def __init__(self, seat: _Optional[int] = ..., tricks_played: _Optional[int] = ..., given: _Optional[_Union[Card, str]] = ..., taken: _Optional[_Union[Card, str]] = ...) -> None: ...

class Observation(_message.Message):
    __slots__ = ("rules", "seat", "round", "dealer", "hand", "trump", "face_up", "stock_size", "table", "tricks", "exchanges", "points", "rounds_won")
    RULES_FIELD_NUMBER: _ClassVar[int]
    SEAT_FIELD_NUMBER: _ClassVar[int]
    ROUND_FIELD_NUMBER: _ClassVar[int]
    DEALER_FIELD_NUMBER: _ClassVar[int]
    HAND_FIELD_NUMBER: _ClassVar[int]
    TRUMP_FIELD_NUMBER: _ClassVar[int]
    FACE_UP_FIELD_NUMBER: _ClassVar[int]
    STOCK_SIZE_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    TRICKS_FIELD_NUMBER: _ClassVar[int]
    EXCHANGES_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    ROUNDS_WON_FIELD_NUMBER: _ClassVar[int]
    rules: Rules
    seat: int
    round: int
    dealer: int
    hand: _containers.RepeatedScalarFieldContainer[Card]
    trump: Suit
    face_up: Card
    stock_size: int
    table: Trick
    tricks: _containers.RepeatedCompositeFieldContainer[Trick]
    exchanges: _containers.RepeatedCompositeFieldContainer[Exchange]
    points: _containers.RepeatedScalarFieldContainer[int]
    rounds_won: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, rules: _Optional[_Union[Rules, _Mapping]] = ..., seat: _Optional[int] = ..., round: _Optional[int] = ..., dealer: _Optional[int] = ..., hand: _Optional[_Iterable[_Union[Card, str]]] = ..., trump: _Optional[_Union[Suit, str]] = ..., face_up: _Optional[_Union[Card, str]] = ..., stock_size: _Optional[int] = ..., table: _Optional[_Union[Trick, _Mapping]] = ..., tricks: _Optional[_Iterable[_Union[Trick, _Mapping]]] = ..., exchanges: _Optional[_Iterable[_Union[Exchange, _Mapping]]] = ..., points: _Optional[_Iterable[int]] = ..., rounds_won: _Optional[_Iterable[int]] = ...) -> None: ...

class RoundResult(_message.Message):
    __slots__ = ("winning_side", "points", "ending")
    WINNING_SIDE_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    ENDING_FIELD_NUMBER: _ClassVar[int]
    winning_side: int
    points: _containers.RepeatedScalarFieldContainer[int]
    ending: RoundEnding
    def __init__(self, winning_side: _Optional[int] = ..., points: _Optional[_Iterable[int]] = ..., ending: _Optional[_Union[RoundEnding, str]] = ...) -> None: ...
