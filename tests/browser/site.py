"""The stack that the browsers visit."""

import os

import pytest

from femhundre_services.operations.hosting.stack import whole_stack

HOSTNAME = "cards.test"
PATIENCE_MS = 60_000

_DISABLED_FEATURES = [
    # Each window would load its address bar's popups, at a second of CPU, and start a renderer in reserve.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess",
    # The flag replaces Playwright's own, so these are from its list.
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter",
    "NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch",
    "SuppressFullscreenFromUnfocusedView,ThirdPartyStoragePartitioning",
]
CHROMIUM_FLAGS = [
    f"--host-resolver-rules=MAP {HOSTNAME} 127.0.0.1, MAP localhost 127.0.0.1, MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-gpu",
    f"--disable-features={','.join(_DISABLED_FEATURES)}",
]


def missing(reason):
    """Skip the test, or fail it in CI, which sets the variable so that no browser test is skipped."""
    (pytest.fail if os.environ.get("FEMHUNDRE_TEST_BROWSER") == "required" else pytest.skip)(reason)


class Site:
    """It can be stopped, and started again on the same ports."""

    def __init__(self, settings, running):
        self.settings = settings.model_copy(update={"allowed_hosts": (HOSTNAME,)})
        self._running = running

    async def start(self, **changes):
        stack = await self._running.enter_async_context(whole_stack(self.settings.model_copy(update=changes)))
        ports = {"web_port": stack.web_port, "port": int(stack.target.rpartition(":")[2])}
        self.settings = self.settings.model_copy(update=ports)
        self.url = f"http://{HOSTNAME}:{stack.web_port}"
        self.target = stack.target

    async def stop(self):
        await self._running.aclose()
