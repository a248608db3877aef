"""What a player waits for on a phone's network: the page, a link to a game, and a tapped card."""

import asyncio
import os
import re
import shutil
import sys
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from typing import Any

from playwright.async_api import BrowserContext, Page, async_playwright

from bench.figures import Figure, Samples
from tests.browser.site import CHROMIUM_FLAGS, HOSTNAME
from tests.stack.conftest import Up

_NETWORK = {"offline": False, "latency": 150, "downloadThroughput": 200_000, "uploadThroughput": 93_750}
_PHONE: dict[str, Any] = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "locale": "en-GB"}
_TAPS = 3
# A tab that has just been opened or closed, or a card just selected, keeps the two cores busy for a moment.
_PAUSE_SECONDS = 0.7

# Gives the page's own time just after the first frame in which something matches.
_SEEN = """(selector) => new Promise(function look(seen) {
  const isShown = () => document.querySelector(selector)?.checkVisibility({ opacityProperty: true });
  // After a touch, Chromium puts timers off for several frames.
  const note = () => scheduler.postTask(() => seen(performance.now()), { priority: "user-blocking" });
  requestAnimationFrame(() => isShown() ? note() : look(seen));
})"""
_TIME_THE_TAP = f"""() => {{
  window.waited = new Promise((done) => addEventListener("pointerup", async ({{ timeStamp }}) =>
    done(await ({_SEEN})(".flight") - timeStamp), {{ once: true, capture: true }}));
}}"""
_TRANSFERRED = """() => ["navigation", "resource"]
  .flatMap((kind) => performance.getEntriesByType(kind)).map((entry) => entry.transferSize).filter(Boolean)"""


@contextmanager
def _up() -> Iterator[str]:
    """Yields the page's address, under a name that is no secure context, as on a home network."""
    with ExitStack() as stack:
        data = stack.enter_context(tempfile.TemporaryDirectory(prefix="femhundre-bench-"))
        options = ["--port=0", "--web-port=0", f"--data={data}"]
        up = Up(stack, options, {"FEMHUNDRE_ALLOWED_HOSTS": HOSTNAME})  # type: ignore[no-untyped-call]
        yield re.sub(r"//[^:]+", f"//{HOSTNAME}", up.page)


@asynccontextmanager
async def _opened(
    phone: BrowserContext, url: str, usable: str, samples: Samples, name: str
) -> AsyncIterator[Page]:
    """Opens a new tab, and notes how long it takes until `usable` is on the screen."""
    async with await phone.new_page() as page:
        await (await phone.new_cdp_session(page)).send("Network.emulateNetworkConditions", _NETWORK)
        await page.add_init_script(f"window.usable = ({_SEEN})({usable!r})")
        await asyncio.sleep(_PAUSE_SECONDS)
        await page.goto(url, wait_until="commit")
        samples.add(name, await page.evaluate("usable") / 1000)
        await page.wait_for_load_state("networkidle")
        sizes = await page.evaluate(_TRANSFERRED)
        samples.add(f"{name} requests", len(sizes))
        samples.add(f"{name} kB", sum(sizes) / 1000)
        yield page


async def _discard(page: Page) -> float:
    await page.get_by_role("button", name="Draw a card").tap()
    await page.locator(".hand .fresh").wait_for()
    await page.locator(".hand button").last.tap()
    await page.locator(".flight").first.wait_for(state="detached")
    await asyncio.sleep(_PAUSE_SECONDS)
    await page.evaluate(_TIME_THE_TAP)
    box = await page.get_by_role("button", name=re.compile("^Discard ")).bounding_box()
    assert box
    await page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    return float(await page.evaluate("waited"))


async def visits(turns: int) -> list[Figure]:
    if not (program := os.environ.get("FEMHUNDRE_TEST_CHROMIUM") or shutil.which("chromium")):
        print("  left out: no chromium on PATH, or in FEMHUNDRE_TEST_CHROMIUM", file=sys.stderr)
        return []
    samples, front = Samples(), ".hero button.large"
    with _up() as url:
        async with async_playwright() as playwright:
            chromium = await playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)
            for turn in range(turns):
                async with await chromium.new_context(**_PHONE) as phone:
                    async with _opened(phone, url, front, samples, "first"):
                        pass
                    async with _opened(phone, url, front, samples, "next") as page:
                        await page.locator(".hero input").first.fill(f"Kari {turn}")
                        await page.locator(".hero [name=count]").select_option("1")
                        await page.locator(".hero [name=level]").select_option("BOT_LEVEL_EASY")
                        await page.locator(front).tap()
                        for _ in range(_TAPS):
                            samples.add("tap", await _discard(page))
                        game, player = page.url, await phone.storage_state()
                    async with _opened(phone, game, ".hand", samples, "next game"):
                        pass
                async with (
                    await chromium.new_context(**_PHONE, storage_state=player) as phone,
                    _opened(phone, game, ".hand", samples, "first game"),
                ):
                    pass

    def visit(name: str) -> Figure:
        requests, size = samples.median(f"{name} requests"), samples.median(f"{name} kB")
        game = samples.median(f"{name} game")
        detail = f"{requests:.0f} requests, {size:.0f} kB; a link to a game takes {game:.2f}"
        return Figure(f"{name}_visit_s", samples.median(name), detail)

    tap = Figure("tap_to_table_ms", samples.median("tap"), f"the median of {turns * _TAPS} discards")
    return [visit("first"), visit("next"), tap]
