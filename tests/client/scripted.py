"""A real gRPC server whose every message a test dictates."""

from concurrent.futures import Future, ThreadPoolExecutor
from queue import Queue
from threading import Thread

import grpc

from brisca.v1 import referee_pb2, referee_pb2_grpc

WAIT = 60


class Call:
    def __init__(self, requests, context):
        self.metadata = dict(context.invocation_metadata())
        self.hello = next(requests).hello
        self.requests = Queue()
        self.responses = Queue()
        Thread(target=self._read, args=[requests], daemon=True).start()

    def _read(self, requests):
        try:
            for request in requests:
                self.requests.put(request)
        except grpc.RpcError:
            pass

    def send(self, **fields):
        self.responses.put(referee_pb2.PlayResponse(**fields))

    def welcome(self, **fields):
        self.send(welcome=referee_pb2.Welcome(bot="ana"), **fields)
        return self

    def replies(self, count):
        replies = []
        while len(replies) < count:
            replies += self.requests.get(timeout=WAIT).replies
        return replies

    def ask(self, *turns):
        self.send(turns=turns)
        return self.replies(len(turns))

    def end(self, code=grpc.StatusCode.OK, details=""):
        self.responses.put((code, details))


class ScriptedReferee(referee_pb2_grpc.RefereeServiceServicer):
    def __init__(self, address="127.0.0.1:0", credentials=None):
        self.calls = Queue()
        options = [("grpc.max_receive_message_length", 1 << 20)]
        self._threads = ThreadPoolExecutor(4)
        self._server = grpc.server(self._threads, options=options)
        referee_pb2_grpc.add_RefereeServiceServicer_to_server(self, self._server)
        if credentials:
            self.port = self._server.add_secure_port(address, credentials)
        else:
            self.port = self._server.add_insecure_port(address)
        self.address = address if address.startswith("unix:") else f"127.0.0.1:{self.port}"
        self.environment = {"BRISCA_ADDRESS": self.address, "BRISCA_TOKEN": "secret"}
        self._server.start()

    def Play(self, requests, context):
        call = Call(requests, context)
        context.add_callback(call.end)
        self.calls.put(call)
        while isinstance(response := call.responses.get(), referee_pb2.PlayResponse):
            yield response
        context.set_code(response[0])
        context.set_details(response[1])

    def accept(self):
        self.latest = self.calls.get(timeout=WAIT)
        return self.latest

    def stop(self):
        self._server.stop(0).wait()
        self._threads.shutdown(wait=False)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()


def in_background(function, *arguments, **keywords):
    future = Future()

    def work():
        try:
            future.set_result(function(*arguments, **keywords))
        except BaseException as error:
            future.set_exception(error)

    Thread(target=work, daemon=True).start()
    return future
