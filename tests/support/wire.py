"""A TCP relay in front of Redis that can lose a reply after Redis has acted."""

import asyncio
from contextlib import asynccontextmanager, suppress


class Wire:
    def __init__(self, upstream_port):
        self.url = ""
        self.to_drop = 0
        """How many of the next appends lose their reply, and with it their connection."""
        self.dropped = 0
        self._upstream_port = upstream_port
        self._relays = set()

    async def _relay(self, client_reader, client_writer):
        is_append = False

        async def requests():
            nonlocal is_append
            while data := await client_reader.read(1 << 16):
                is_append = is_append or (b"EVAL" in data and b"fh:wake" in data)
                server_writer.write(data)

        async def replies():
            nonlocal is_append
            while data := await server_reader.read(1 << 16):
                if is_append and self.to_drop and data.startswith(b"*") and b":1\r\n" in data:
                    self.to_drop -= 1
                    self.dropped += 1
                    return
                is_append = False
                client_writer.write(data)

        with suppress(OSError):
            server_reader, server_writer = await asyncio.open_connection("127.0.0.1", self._upstream_port)
            both = [asyncio.create_task(requests()), asyncio.create_task(replies())]
            self._relays.update(both)
            await asyncio.wait(both, return_when=asyncio.FIRST_COMPLETED)
            for task in both:
                task.cancel()
            await asyncio.gather(*both, return_exceptions=True)
            self._relays.difference_update(both)
            server_writer.close()
        client_writer.close()


@asynccontextmanager
async def wire_to(port):
    wire = Wire(port)
    async with await asyncio.start_server(wire._relay, "127.0.0.1", 0) as server:
        wire.url = f"redis://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        try:
            yield wire
        finally:
            for task in wire._relays:
                task.cancel()
