"""Bots written from the .proto files alone, most of them broken on purpose: `shelf.py NAME [ARGUMENT]`."""

import os
import queue
import signal
import subprocess
import sys
import time

import grpc

from brisca.v1 import referee_pb2_grpc
from brisca.v1.game_pb2 import Action
from brisca.v1.referee_pb2 import Hello, PlayRequest, Reply

outbox = queue.Queue(64)


def send(*replies):
    outbox.put(PlayRequest(replies=replies))


def honest(turn):
    send(Reply(turn_id=turn.id, action=turn.legal_actions[0]))


def sleep_for_ever(turn=None):
    while True:
        time.sleep(60)


def wrong_card(turn):
    send(Reply(turn_id=turn.id, action=Action(kind=1, card=turn.observation.face_up)))


def silent(turn):
    pass


hangs_up_at_once = silent


def late(turn):
    time.sleep((turn.clock.move_ms + turn.clock.bank_ms) / 1000 * 1.2 + 0.5)
    honest(turn)


def frozen(turn):
    os.kill(os.getpid(), signal.SIGSTOP)


def crash_in_play(turn):
    print("my last words")
    os._exit(3)


def reports_error(turn):
    send(Reply(turn_id=turn.id, error="no idea"))


def unknown_enum(turn):
    send(Reply(turn_id=turn.id, action=Action(kind=77, card=999)))


def no_action(turn):
    send(Reply(turn_id=turn.id))


def empty_reply(turn):
    send(Reply())


def empty_request(turn):
    send()


def foreign_ids(turn):
    send(*(Reply(turn_id=other, action=turn.legal_actions[0]) for other in range(1, 99) if other != turn.id))


def two_hellos(turn):
    outbox.put(PlayRequest(hello=Hello()))


def oversized(turn):
    send(Reply(turn_id=turn.id, action=turn.legal_actions[0], note="x" * 2**21))


def flood(turn):
    """Tries to stall the referee, and so to be given the time to answer late."""
    until = time.monotonic() + turn.clock.move_ms / 1000 * 3
    junk = PlayRequest(replies=[Reply(turn_id=2**31 + 1)] * 4000)
    while time.monotonic() < until:
        try:
            outbox.put(junk, timeout=0.1)
        except queue.Full:
            return
    honest(turn)


def endless_output(turn):
    while True:
        print("x" * 999)


def leaves_child(turn):
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    print("child", child.pid)
    os._exit(0)


def hangs_up(turn):
    outbox.put(None)


def main(name):
    if name == "crash_on_start":
        sys.exit("cannot find my weights")
    if name == "replies_first":
        send(Reply(turn_id=1))
    elif name != "no_hello":
        outbox.put(PlayRequest(hello=Hello(version="shelf")))
    if name == "hangs_up_at_once":
        outbox.put(None)
    channel = grpc.insecure_channel(os.environ["BRISCA_ADDRESS"], [("grpc.enable_http_proxy", 0)])
    metadata = [("authorization", f"Bearer {os.environ['BRISCA_TOKEN']}")]
    responses = referee_pb2_grpc.RefereeServiceStub(channel).Play(iter(outbox.get, None), metadata=metadata)
    if name == "never_reads":
        sleep_for_ever()
    try:
        for response in responses:
            for turn in response.turns:
                globals()[name](turn)
    except grpc.RpcError as error:
        print(error.code().name, error.details())
        if name.startswith("hangs_up"):
            sleep_for_ever()
        os._exit(1)


if __name__ == "__main__":
    main(sys.argv[1])
