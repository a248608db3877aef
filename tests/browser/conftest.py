"""Real Chromium in front of the whole stack, under a name that is not a secure context."""

import json
from contextlib import AsyncExitStack

import grpc
import pytest
from playwright.async_api import expect

from femhundre_client import Client
from tests.browser.site import PATIENCE_MS, Site
from tests.support.callers import Caller

expect.set_options(timeout=PATIENCE_MS)

# Lets a test's script reach the modules that the page runs: `await pageModule("core/ui/dom")`.
PAGE_MODULE = """window.pageModule = async (name) =>
  (await import(document.querySelector("script").src)).require(`js/${name}.js`)"""


@pytest.fixture
async def site(settings):
    async with AsyncExitStack() as running:
        site = Site(settings(), running)
        await site.start()
        yield site


@pytest.fixture
async def client(site):
    async with Client(site.target) as client:
        yield client


async def save_player(page, site, token):
    """Makes the browser one more of the player's devices, stored as the released page stores it."""
    async with grpc.aio.insecure_channel(site.target, [("grpc.enable_http_proxy", 0)]) as channel:
        device = await Caller(channel).SignIn(device_token=token)
    saved = {"playerId": device.player.player_id, "name": device.player.name, "token": device.token}
    await page.goto(f"{site.url}/settings.json")
    await page.evaluate("saved => localStorage.setItem('femhundre.player', saved)", json.dumps(saved))


@pytest.fixture
async def visit(chromium, site):
    """`await visit("/rules", token=…)` opens a browser. Script errors and CSP violations fail the test."""
    faults = []

    def note(message):
        # Chromium logs each refused call and lost connection as an error.
        if message.type == "error" and not message.text.startswith(
            ("Failed to load resource", "WebSocket connection")
        ):
            faults.append(message.text)

    async def open_browser(path="/", token=None, **options):
        browser = await chromium.new_context(**{"reduced_motion": "reduce", "locale": "en-GB"} | options)
        browser.set_default_timeout(PATIENCE_MS)
        browser.on("weberror", lambda fault: faults.append(fault.error))
        browser.on("console", note)
        await browser.add_init_script(PAGE_MODULE)
        page = await browser.new_page()
        if token:
            await save_player(page, site, token)
        await page.goto(path if path.startswith("http") else f"{site.url}/#{path}")
        return page

    yield open_browser
    for browser in chromium.contexts:
        await browser.close()
    assert faults == []
