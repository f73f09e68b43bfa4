"""A bot that is right but for the flaws named in its arguments. It uses the protocol alone, and no kit."""

import os
import queue
import sys
import time

import grpc
from google.protobuf.unknown_fields import UnknownFieldSet

from brisca.v1 import game_pb2 as game
from brisca.v1.referee_pb2 import Hello, PlayRequest, Reply
from brisca.v1.referee_pb2_grpc import RefereeServiceStub

FLAWS = set(sys.argv[1:])
HELLO = Hello(matches_at_once=1 if "modest" in FLAWS else 16, instance_id=str(os.getpid()))


def choose(turn, batch):
    seen = turn.observation
    if "one-memory" in FLAWS:
        return batch[0].legal_actions[0]
    if "all-are-plays" in FLAWS and turn.legal_actions[-1].kind == game.ACTION_KIND_EXCHANGE:
        return game.Action(kind=game.ACTION_KIND_PLAY, card=seen.face_up)
    if "black-card" in FLAWS and turn.legal_actions[-1].kind == game.ACTION_KIND_BLACK_HAND:
        return game.Action(kind=game.ACTION_KIND_BLACK_HAND, card=seen.hand[0])
    if "two-seats" in FLAWS:
        ["mine", "theirs"][seen.seat]
    if "strict" in FLAWS and len(UnknownFieldSet(seen.table)):
        sys.exit("unknown field")
    if "late" in FLAWS and seen.rules.players == 4:
        time.sleep(1.1)
    if "thoughtful" in FLAWS:
        time.sleep(0.11)
    return turn.legal_actions[-1]


def answer(turn, batch):
    if "misspelt" in FLAWS:
        return PlayRequest()
    if "raises" in FLAWS:
        return PlayRequest(replies=[Reply(turn_id=turn.id, error="\x1b[2J[red]boom")])
    reply = Reply(turn_id=1 if "counts" in FLAWS else turn.id, action=choose(turn, batch))
    return PlayRequest(replies=[reply], hello=HELLO if "hello-again" in FLAWS else None)


def call(unsent):
    requests = queue.SimpleQueue()
    requests.put(PlayRequest(replies=[Reply(turn_id=1)]) if "no-hello" in FLAWS else PlayRequest(hello=HELLO))
    for request in unsent if "stale" in FLAWS else ():
        requests.put(request)
    token = os.environ["BRISCA_TOKEN"]
    metadata = [("authorization", token if "no-bearer" in FLAWS else f"Bearer {token}")]
    with grpc.insecure_channel(os.environ["BRISCA_ADDRESS"], [("grpc.enable_http_proxy", 0)]) as channel:
        for response in RefereeServiceStub(channel).Play(iter(requests.get, None), metadata=metadata):
            if "every-notice" in FLAWS and not all(each.WhichOneof("event") for each in response.notices):
                sys.exit("unknown notice")
            for turn in response.turns:
                unsent[:] = [answer(turn, response.turns)]
                requests.put(unsent[0])


def main():
    if "crashes" in FLAWS:
        sys.exit("no model file")
    while "never-calls" in FLAWS:
        time.sleep(1)
    last = []
    while True:
        try:
            call(last)
            if "insists" not in FLAWS:
                break
        except grpc.RpcError as error:
            by_status = "on purpose" in error.details()
            if "gives-up" in FLAWS or ("status-only" in FLAWS and not by_status):
                sys.exit("lost the referee")
            if error.code() != grpc.StatusCode.UNAVAILABLE:
                raise
    while "lingers" in FLAWS:
        time.sleep(1)
    sys.exit(3 if "bad-status" in FLAWS else 0)


if __name__ == "__main__":
    main()
