import asyncio

import grpc

from brisca.referee.writer import Writer


class Peer:
    """Each write lasts until its future is settled."""

    def __init__(self):
        self.writes = {}

    async def write(self, data):
        self.writes[data] = asyncio.get_running_loop().create_future()
        await self.writes[data]


def test_a_write_begins_at_once_and_the_next_waits_for_it():
    async def main():
        peer = Peer()
        writer = Writer(peer.write)
        writer.send(b"one")
        writer.send(b"three")
        assert (list(peer.writes), writer.unsent) == ([b"one"], 8)
        draining = asyncio.create_task(writer.drain(600))
        peer.writes[b"one"].set_result(None)
        await asyncio.sleep(0)
        assert (list(peer.writes), writer.unsent, draining.done()) == ([b"one", b"three"], 5, False)
        peer.writes[b"three"].set_result(None)
        await draining
        assert writer.unsent == 0

    asyncio.run(main())


def test_nothing_is_written_after_a_write_has_failed():
    async def main():
        peer = Peer()
        writer = Writer(peer.write)
        writer.send(b"one")
        writer.send(b"two")
        peer.writes[b"one"].set_exception(grpc.aio.InternalError())
        await writer.drain(600)
        writer.send(b"three")
        assert list(peer.writes) == [b"one"]

    asyncio.run(main())
