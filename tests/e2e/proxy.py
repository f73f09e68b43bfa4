"""A TCP proxy on loopback that delays its links, and cuts them on request."""

import asyncio
import contextlib
import threading


class Proxy:
    def __init__(self, target, round_trip=0.0):
        self.links = 0
        self.relayed = 0
        self._target = target.rsplit(":", 1)
        self._delay = round_trip / 2
        self._writers = set()
        self._loop = asyncio.new_event_loop()
        self._stop = asyncio.Event()
        self._server = self._loop.run_until_complete(asyncio.start_server(self._link, "127.0.0.1", 0))
        self.address = f"localhost:{self._server.sockets[0].getsockname()[1]}"
        self._thread = threading.Thread(target=self._loop.run_until_complete, args=[self._serve()])

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()
        self._loop.close()

    def cut(self):
        self._loop.call_soon_threadsafe(self._cut)

    def _cut(self):
        while self._writers:
            self._writers.pop().transport.abort()

    async def _serve(self):
        await self._stop.wait()
        self._server.close()
        self._cut()
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})

    async def _link(self, reader, writer):
        with contextlib.closing(writer), contextlib.suppress(OSError):
            far_reader, far_writer = await asyncio.open_connection(*self._target)
            self.links += 1
            self._writers |= {writer, far_writer}
            await asyncio.gather(self._relay(reader, far_writer), self._relay(far_reader, writer))

    async def _relay(self, reader, writer):
        parcels = asyncio.Queue()

        async def deliver():
            while parcel := await parcels.get():
                await asyncio.sleep(parcel[0] - self._loop.time())
                if not writer.is_closing():
                    writer.write(parcel[1])
            writer.close()

        delivery = asyncio.create_task(deliver())
        with contextlib.suppress(OSError):
            while data := await reader.read(2**18):
                self.relayed += len(data)
                parcels.put_nowait((self._loop.time() + self._delay, data))
        parcels.put_nowait(None)
        await delivery
