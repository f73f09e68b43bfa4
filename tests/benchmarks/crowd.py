"""Many remote bots in one process, each on its own TCP connection: `crowd.py FOLDER MATCHES`.

It ends once every connection has finished that many matches.
"""

import asyncio
import sys
from pathlib import Path

import grpc
import uvloop

from brisca.referee.descriptors import raise_descriptor_limit
from brisca.v1.referee_pb2 import Hello, PlayRequest, Reply
from brisca.v1.referee_pb2_grpc import RefereeServiceStub

OPTIONS = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]


async def play(address, token, matches, done):
    async with grpc.aio.insecure_channel(address, OPTIONS) as channel:
        call = RefereeServiceStub(channel).Play(metadata=[("authorization", f"Bearer {token}")])
        await call.write(PlayRequest(hello=Hello(matches_at_once=256)))
        async for response in call:
            matches -= sum(notice.HasField("match_ended") for notice in response.notices)
            if matches <= 0:
                done.set()
            if response.turns:
                replies = [Reply(turn_id=turn.id, action=turn.legal_actions[0]) for turn in response.turns]
                await call.write(PlayRequest(replies=replies))


async def main(folder, matches):
    address = (folder / "address").read_text().strip()
    finished = {path.read_text().strip(): asyncio.Event() for path in (folder / "tokens").iterdir()}
    async with asyncio.TaskGroup() as group:
        bots = [group.create_task(play(address, token, matches, done)) for token, done in finished.items()]
        for done in finished.values():
            await done.wait()
        for bot in bots:
            bot.cancel()


if __name__ == "__main__":
    raise_descriptor_limit()
    uvloop.run(main(Path(sys.argv[1]), int(sys.argv[2])))
