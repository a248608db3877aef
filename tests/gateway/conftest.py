from contextlib import AsyncExitStack

import pytest

from femhundre_services.gateway import serving
from femhundre_services.runtime.settings import Settings
from tests.gateway.web import Web


@pytest.fixture
async def gateway(tmp_path):
    """`await gateway(target, **settings)` starts one. With no target, nothing is behind it."""
    async with AsyncExitStack() as stack:

        async def start(target=f"unix:{tmp_path}/nobody", **settings):
            running = await stack.enter_async_context(AsyncExitStack())
            web = Web(await running.enter_async_context(serving(Settings(web_port=0, **settings), target)))
            web.stop = running.aclose
            stack.callback(lambda: [stream.close() for stream in web.streams])
            return web

        yield start
