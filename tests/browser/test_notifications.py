"""Installing the page, and its notifications from the button to the service worker."""

import asyncio
import json
import re
import struct
from contextlib import AsyncExitStack
from uuid import uuid4

import pytest
from playwright.async_api import expect
from websockets.asyncio.server import serve

from femhundre_services.lobby.notifications.looking import Looking
from femhundre_services.lobby.notifications.subscriptions import Subscriptions
from femhundre_services.store.shared.devices import device_id, devices_of
from femhundre_services.store.shared.players import Players
from tests.browser.clicks import button
from tests.browser.site import HOSTNAME, Site
from tests.browser.test_other_browsers import click, find
from tests.browser.webdrivers import firefox
from tests.support.games import FollowedGame, add_player
from tests.support.operating import process_on
from tests.support.push_service import encoded, push_service
from tests.support.waiting import eventually

pytestmark = [pytest.mark.slow, pytest.mark.timeout(300)]

PHONE = {"viewport": {"width": 360, "height": 560}, "has_touch": True}
# Chromium subscribes only with Google, so that one step is replaced. Firefox makes it for real, below.
PUSH_MANAGER = """{
  const bytes = (text) => Uint8Array.fromBase64(text, { alphabet: "base64url" }).buffer;
  const present = () => {
    const made = JSON.parse(localStorage.subscribed ?? "null");
    return made && {
      endpoint: made.endpoint,
      options: { applicationServerKey: bytes(made.server_key) },
      getKey: (name) => bytes(name === "auth" ? made.auth_secret : made.public_key),
      unsubscribe: async () => delete localStorage.subscribed,
    };
  };
  PushManager.prototype.getSubscription = async () => present();
  PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
    localStorage.subscribed = JSON.stringify(await newSubscription(applicationServerKey));
    return present();
  };
}"""
SHOWN = """navigator.serviceWorker.ready.then((worker) => worker.getNotifications())
  .then((all) => all.map(({ title, body, tag }) => [title, body, tag]))"""
# Chromium loses a notification if they are listed while it is being shown, so `SHOWN` cannot be polled.
NOTE_STEPS = """() => {
  for (const name of ["getNotifications", "showNotification"]) {
    const step = registration[name].bind(registration);
    registration[name] = (...given) => step(...given).finally(() => self.steps.push(name));
  }
}"""
TAP = """async () => {
  const [notification] = await registration.getNotifications();
  const waited = [], event = new NotificationEvent("notificationclick", { notification });
  event.waitUntil = (work) => waited.push(work);
  // Only a real tap lets a worker open or focus a window.
  [clients.openWindow, WindowClient.prototype.focus] = [async (url) => url, async () => "focused"];
  dispatchEvent(event);
  return waited[0];
}"""
HIDE = """(hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


@pytest.fixture
async def service():
    async with push_service() as service:
        yield service


@pytest.fixture
async def site(settings, service):
    """At localhost, which is a secure context."""
    async with AsyncExitStack() as running:
        site = Site(settings(push_services=service.origin, heartbeat=3), running)
        await site.start()
        site.url = site.url.replace(HOSTNAME, "localhost")
        yield site


async def new_game(store, *seats):
    games = (FollowedGame(list(seats), seed) for seed in range(100))
    await (game := next(game for game in games if game.game.state.turn == 0)).store(store)
    return game


async def test_a_player_turns_notices_on_is_led_to_the_game_and_signs_out(
    visit, site, service, store, tmp_path
):
    (ase, token), (other, _) = await add_player(store), await add_player(store, "<b>Bjørn")
    await new_game(store, other, ase)
    page = await visit("/rules", token, permissions=["notifications"], **PHONE)
    browser, devices = page.context, []

    def new_subscription(server_key):
        devices.append(service.device(server_key))
        return devices[-1].subscription(**{"endpoint": "https://push.example/x"} if len(devices) == 1 else {})

    async def stored():
        return [each.subscription.language for each in await Subscriptions(store).all()]

    async def becomes(read, expected):
        async def is_so():
            return await read() == expected

        await eventually(is_so)

    await browser.expose_function("newSubscription", new_subscription)
    await browser.add_init_script(PUSH_MANAGER)
    await page.goto(f"{site.url}/index.html#/")
    await button(page, "Turn on notifications").tap()
    await expect(page.get_by_text("does not send to your browser’s push service")).to_be_visible()
    await page.screenshot(path=tmp_path / "offer.png", full_page=True)
    await page.get_by_role("link", name="Profile").tap()
    await button(page, "Turn on notifications").tap()
    await expect(button(page, "Turn off notifications")).to_be_visible()
    await button(page, "Norsk").tap()
    await becomes(stored, ["nb"])
    await page.screenshot(path=tmp_path / "profile.png", full_page=True)

    control, registrations = await browser.new_cdp_session(page), []
    control.on(
        "ServiceWorker.workerRegistrationUpdated", lambda news: registrations.extend(news["registrations"])
    )
    await control.send("ServiceWorker.enable")
    (worker,), game = browser.service_workers, await new_game(store, ase, other)
    push = {"origin": site.url, "data": json.dumps(await devices[-1].got(1))}
    push["registrationId"] = (await eventually(lambda: registrations))[0]["registrationId"]
    shown = [["Spillet har begynt", "Det er din tur. Du spiller med <b>Bjørn.", f"/game/{game.id}"]]

    async def shown_after(*pushes):
        await worker.evaluate("self.steps = []")
        await asyncio.gather(*(control.send("ServiceWorker.deliverPushMessage", each) for each in pushes))
        await becomes(lambda: worker.evaluate("steps.length"), 2 * len(pushes))
        assert await worker.evaluate("steps") == ["getNotifications", "showNotification"] * len(pushes)
        return await page.evaluate(SHOWN)

    await worker.evaluate(NOTE_STEPS)
    assert await shown_after(push) == shown
    assert await worker.evaluate(TAP) == "focused"
    await expect(page).to_have_url(re.compile(f"#/game/{game.id}$"))

    looking = Looking(process_on(store))
    for is_hidden in (False, True, False):
        await page.evaluate(HIDE, is_hidden)
        await becomes(lambda: looking.game_ids(ase.player_id), set() if is_hidden else {game.id})
    await page.goto(f"{site.url}/settings.json")
    await becomes(lambda: looking.game_ids(ase.player_id), set())
    assert await shown_after(push) == shown
    assert await worker.evaluate(TAP) == f"{site.url}/#/game/{game.id}"
    # A phone that comes online gets all that has waited at once.
    burst = [push | {"data": push["data"].replace(game.id, f"{number:032x}")} for number in range(10)]
    assert {tag for *_, tag in await shown_after(*burst)} >= {f"/game/{n:032x}" for n in range(10)}
    assert await page.evaluate("caches.keys()") == []
    assert not (await page.goto(f"{site.url}/#/profile")).from_service_worker

    await button(page, "Slå av varsler").tap()
    await becomes(stored, [])
    await button(page, "Slå på varsler").tap()
    await becomes(stored, ["nb"])

    async def subscribed():
        return [(each.device_id, each.subscription.endpoint) for each in await Subscriptions(store).all()]

    # The browser gets a new token, and so is a new device to the server.
    await button(page, "Logg ut andre enheter").press("Enter")
    await button(page.get_by_role("dialog"), "Logg ut andre enheter").press("Enter")
    await expect(page.get_by_role("button", name=re.compile("^Logg ut: "))).to_have_count(1)
    (only,) = devices_of(await Players(store).get(ase.player_id))
    await becomes(subscribed, [(device_id(only), devices[-1].origin + devices[-1].path)])

    await page.get_by_role("button", name=re.compile("^Logg ut: ")).press("Enter")
    await page.get_by_role("dialog").get_by_role("button", name="Logg ut").press("Enter")
    await becomes(lambda: page.evaluate("localStorage.subscribed"), None)
    await becomes(stored, [])


async def test_the_page_can_be_installed_and_says_why_there_can_be_no_notices(visit, site, store, tmp_path):
    _, token = await add_player(store)
    page = await visit("/profile", token, permissions=[], **PHONE)
    manifest = await (await page.context.new_cdp_session(page)).send("Page.getAppManifest")
    assert (manifest["errors"], json.loads(manifest["data"])["display"]) == ([], "standalone")
    apples = {"src": await page.get_attribute("link[rel=apple-touch-icon]", "href"), "sizes": "512x512"}
    for icon in (*json.loads(manifest["data"])["icons"], apples):
        image = await (await page.request.get(f"{site.url}/{icon['src']}")).body()
        assert "{}x{}".format(*struct.unpack(">II", image[16:24])) == icon["sizes"]

    await expect(page.get_by_text("They are blocked for this page")).to_be_visible()
    await page.add_init_script("delete window.PushManager")
    await page.reload()
    await expect(page.get_by_text("This browser cannot show them")).to_be_visible()
    await page.add_init_script("Object.defineProperty(navigator, 'userAgent', { value: 'iPhone' })")
    await page.reload()
    await expect(page.get_by_text("Tap Share and Add to Home Screen")).to_be_visible()
    await page.screenshot(path=tmp_path / "iphone.png", full_page=True)
    await site.stop()
    await site.start(push_services=())
    await page.reload()
    await expect(page.get_by_text("switched them off on this server")).to_be_visible()
    page = await visit("/profile", token)  # `start` has put back the name that is no secure context.
    await expect(page.get_by_text("begins with https")).to_be_visible()


async def test_firefox_subscribes_and_decrypts_a_notice_by_itself(site, service, store):
    async def autopush(socket):
        """Firefox's side of a push service. It passes each message on as it came."""
        async for text in socket:
            asked = json.loads(text)
            answer = {"messageType": asked.get("messageType"), "status": 200}
            if answer["messageType"] == "hello":
                await socket.send(json.dumps(answer | {"uaid": uuid4().hex, "use_webpush": True}))
            elif answer["messageType"] == "register":
                device, channel = service.device(asked["key"].rstrip("=")), {"channelID": asked["channelID"]}
                sealed = {"messageType": "notification", "headers": {"encoding": "aes128gcm"}, **channel}
                device.decrypt = lambda body, sealed=sealed: asyncio.create_task(
                    socket.send(json.dumps(sealed | {"version": uuid4().hex, "data": encoded(body)}))
                )
                await socket.send(
                    json.dumps(answer | channel | {"pushEndpoint": device.origin + device.path})
                )

    (ase, token), (other, _) = await add_player(store), await add_player(store, "Bjørn")

    def turn_on(browser):
        browser.get(f"{site.url}/settings.json")
        saved = json.dumps({"playerId": ase.player_id, "name": ase.name, "token": token})
        browser.execute_script("localStorage.setItem('femhundre.player', arguments[0])", saved)
        browser.get(f"{site.url}/#/profile")
        click(browser, "//button[.='Turn on notifications']")
        find(browser, "//button[.='Turn off notifications']")

    async with serve(autopush, "127.0.0.1", 0, subprotocols=["push-notification"]) as server:
        preferences = {
            "dom.push.serverURL": f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}/",
            "dom.push.testing.allowInsecureServerURL": True,
            "dom.push.connection.enabled": True,
            "permissions.default.desktop-notification": 1,
            "alerts.useSystemBackend": False,
            "devtools.jsonview.enabled": False,
        }
        with firefox(preferences.items()) as browser:
            await asyncio.to_thread(turn_on, browser)
            game = await new_game(store, ase, other)
            shown = await eventually(lambda: asyncio.to_thread(browser.execute_script, f"return {SHOWN}"))
    assert shown == [
        ["Your game has begun", "It is your turn. You are playing with Bjørn.", f"/game/{game.id}"]
    ]
