import asyncio

import pytest

from brisca.tasks import to_the_end


def test_work_that_fails_before_it_has_begun_releases_the_lock():
    async def scenario():
        lock = asyncio.Lock()
        with pytest.raises(ZeroDivisionError):
            await to_the_end(lock, lambda: asyncio.sleep(1 / 0))
        assert not lock.locked()

    asyncio.run(scenario())
