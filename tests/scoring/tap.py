"""A loopback relay in front of Redis that stops at a chosen script."""

import asyncio
import sys
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit


class Tap:
    def __init__(self, redis_url):
        self._redis = urlsplit(redis_url)
        self._trap = None
        self.writers = []
        self.url = ""

    async def stop_at(self, store, script, *, after_commit):
        """Gives an event that is set when the script is next sent: that connection then goes silent.

        With `after_commit` Redis runs the script and only its reply is lost. Otherwise it never arrives.
        """
        await store.call("SCRIPT", "LOAD", script.source)
        self._trap = script.sha.encode(), after_commit, asyncio.Event()
        return self._trap[2]

    async def relay(self, from_client, to_client):
        if self._redis.scheme == "unix":
            from_redis, to_redis = await asyncio.open_unix_connection(self._redis.path)
        else:
            from_redis, to_redis = await asyncio.open_connection(self._redis.hostname, self._redis.port)
        self.writers += (to_client, to_redis)
        sprung, silent = None, False

        async def requests():
            nonlocal sprung, silent
            while data := await from_client.read(1 << 16):
                if self._trap and self._trap[0] in data:
                    (_, after_commit, sprung), self._trap = self._trap, None
                    if silent := not after_commit:
                        sprung.set()
                if not silent:
                    to_redis.write(data)
            to_redis.close()

        async def replies():
            while data := await from_redis.read(1 << 16):
                sprung.set() if sprung else to_client.write(data)

        with suppress(ConnectionError):
            await asyncio.gather(requests(), replies())


@asynccontextmanager
async def tapping(redis_url):
    tap = Tap(redis_url)
    server = await asyncio.start_server(tap.relay, "127.0.0.1", 0)
    tap.url = f"redis://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    try:
        yield tap
    finally:
        server.close()
        for writer in tap.writers:
            writer.close()


@asynccontextmanager
async def killed_at_the_end(*arguments):
    """Runs `femhundre ARGUMENTS` until the block ends, then sends it SIGKILL."""
    process = await asyncio.create_subprocess_exec(sys.executable, "-m", "femhundre_services", *arguments)
    try:
        yield process
    finally:
        process.kill()
        await process.wait()
