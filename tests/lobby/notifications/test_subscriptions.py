"""What may be subscribed, and how long it lasts. No test here sends anywhere but to loopback."""

import json

import pytest

from femhundre.v1.push_records_pb2 import PushRecord
from femhundre_services.lobby.notifications.addresses import destination_of
from femhundre_services.lobby.notifications.backup import NotificationsBackup
from femhundre_services.lobby.notifications.keys import ServerKeys
from femhundre_services.lobby.notifications.subscriptions import Subscriptions
from femhundre_services.operations.hosting.services import hosting
from femhundre_services.runtime.settings import Settings, server_settings
from femhundre_services.store.errors import OperatorError
from tests.support import operating
from tests.support.callers import refused, rest_of
from tests.support.waiting import eventually


@pytest.mark.parametrize(
    "address",
    [
        "https://fcm.googleapis.com/fcm/send/dpH5:APA91b-x_y",
        "https://updates.push.services.mozilla.com/wpush/v2/gAAAAAB=",
        "https://web.push.apple.com/QGuQyavXutnMH",
        "https://wns2-par02p.notify.windows.com/w/?token=BQYAAAB%2b%2f",
    ],
)
def test_the_browsers_own_services_are_allowed_by_default(address):
    assert address.startswith(destination_of(address, Settings().push_services).origin + "/")


def test_no_other_address_is_allowed_by_default():
    addresses = [
        "http://fcm.googleapis.com/x",
        "http://web.push.apple.com/x",
        "https://fcm.googleapis.com:8443/x",
        "https://web.push.apple.com:8443/x",
        "https://fcm.googleapis.com.example/x",
        "https://evilpush.apple.com/x",
        "https://.push.apple.com/x",
        "https://x.fcm.googleapis.com/x",
        "https://fcm.googleapis.com@host.example/x",
        "https://host.example\\@fcm.googleapis.com/x",
        "https://host.example#.push.apple.com/x",
        "https://host.example?.push.apple.com/x",
        "https://host.example/.push.apple.com/x",
        "https://fcm.googleapis.com/x\r\nHost: host.example",
        "https://fcm.googleapis.com/x\n",
        "https://fcm.googleapıs.com/x",
        "https://127.0.0.1/x",
        "https://[::1]/x",
        "file:///x",
        "",
    ]
    assert [each for each in addresses if destination_of(each, Settings().push_services)] == []


def test_an_operator_names_the_services_or_none(monkeypatch):
    monkeypatch.setenv("FEMHUNDRE_PUSH_SERVICES", "Push.Example, https://*.push.example:443/")
    assert server_settings().push_services == ("https://push.example", "https://*.push.example")
    monkeypatch.setenv("FEMHUNDRE_PUSH_SERVICES", "None")
    assert server_settings().push_services == ()
    monkeypatch.setenv("FEMHUNDRE_PUSH_SERVICES", "*")
    with pytest.raises(OperatorError, match="FEMHUNDRE_PUSH_SERVICES: name each as in"):
        server_settings()


async def test_a_bad_subscription_is_refused_and_nothing_is_followed_while_there_is_none(
    lobby, replica, service, two, store
):
    ase, usual = two.at(lobby)[0], two.at(await replica("lobby", "game"))[0]
    device = service.device((await ase.GetPushKey()).server_key)
    assert (await usual.GetPushKey()).server_key == device.server_key
    with refused("INVALID_REQUEST", "sends to are: https://fcm.googleapis.com"):
        await usual.SetPushSubscription(subscription=device.subscription())
    for field, value, naming in [
        ("endpoint", f"{service.origin}/{'x' * 2048}", "2048"),
        ("endpoint", "", "endpoint"),
        ("public_key", "B" + "A" * 86, "public_key"),
        ("auth_secret", "short", "auth_secret"),
        ("server_key", device.subscription()["public_key"], "not this server's"),
        ("language", "sv", "en or nb"),
    ]:
        with refused("INVALID_REQUEST", naming):
            await ase.SetPushSubscription(subscription=device.subscription(**{field: value}))
    with refused("INVALID_REQUEST", "screen_id"):
        await usual.NoteLooking(game_id="0" * 32, screen_id="x" * 129)

    await ase.SetPushSubscription(subscription=device.subscription())
    await ase.SetPushSubscription()
    assert (await usual.NoteLooking(game_id="0" * 32)).repeat_after_ms == 60_000

    async def has_only_its_key():
        return await store.call("KEYS", "fh:{push}:*") == [ServerKeys.key.encode()]

    await eventually(has_only_its_key)


async def test_a_subscription_ends_with_its_device_and_a_banned_player_is_told_nothing(
    lobby, service, two, settled, store
):
    ase, bjorn = two.at(lobby)

    async def another_device():
        caller = ase.with_token((await ase.SignIn(device_token=ase.token)).token)
        return caller, await service.subscribe(caller)

    async def stored():
        return {each.subscription.endpoint for each in await Subscriptions(store).all()}

    (signing_out, signed_out), (_, shared), (_, gone), (_, unknown) = [
        await another_device() for _ in range(4)
    ]
    kept, gone.answers, unknown.answers = await service.subscribe(ase), [410], [404]
    await bjorn.SetPushSubscription(subscription=shared.subscription())  # He signs in on her browser.
    await operating.ban(store, two.seats[1].player_id)
    own = next(each for each in (await signing_out.GetAccount()).account.devices if each.current)
    await signing_out.SignOutDevice(device_id=own.device_id)
    await two.start()
    await settled()
    assert [len(each.notices) for each in (signed_out, shared, gone, unknown, kept)] == [0, 0, 1, 1, 1]

    download = json.loads("".join(each.text for each in await rest_of(ase.DownloadAccount())))
    assert [each["endpoint"] for each in download["pushSubscriptions"]] == [kept.subscription()["endpoint"]]
    assert kept.subscription()["auth_secret"] not in str(download)

    await ase.ReplaceToken()
    await two.start()
    await settled()
    assert len(kept.notices) == 1

    async def only_his_is_left():
        return await stored() == {shared.subscription()["endpoint"]}

    await eventually(only_his_is_left)


async def test_an_erasure_removes_the_subscriptions_and_no_import_brings_them_back(
    replica, service, two, store, femhundre, tmp_path
):
    lobby = await replica("lobby", push_services=service.origin, heartbeat=600)  # It makes no sweep.
    await service.subscribe(two.at(lobby)[0])
    await femhundre("export", "--all", "-o", tmp_path / "backup.jsonl")
    await two.at(lobby)[0].EraseAccount(player_id=two.seats[0].player_id)
    await eventually(Subscriptions(store).are_none)
    await femhundre("import", tmp_path / "backup.jsonl")
    assert await Subscriptions(store).are_none()


async def test_notices_go_on_after_a_restore_and_only_a_backup_holds_the_key(
    settings, connect, brisk, service, two, settled, store, femhundre, tmp_path
):
    backup = tmp_path / "backup.jsonl"
    async with hosting(settings(**brisk), ["lobby"]) as first:
        hers = await service.subscribe(two.at(await connect(first))[0])
        game = await two.start()
        await settled()
        await femhundre("export", "--all", "-o", backup)
    (key,) = await ServerKeys(store).all()
    await game.resign(0).store(store)
    assert key.private_key in backup.read_text()
    assert key.private_key not in (await femhundre("export", game.id)).stdout
    key.public_key = hers.subscription()["public_key"]
    assert "push key" in NotificationsBackup.fault_in(PushRecord(key=key))

    await store.call("DEL", *await store.call("KEYS", "fh:{push}:*"))
    async with hosting(settings(**brisk), ["lobby"]) as second:
        his = await service.subscribe(two.at(await connect(second))[1])
    assert his.server_key != hers.server_key
    await femhundre("restore", backup, "--aside", tmp_path / "aside")
    async with hosting(settings(**brisk), ["lobby"]):
        await eventually(lambda: store.call("EXISTS", "fh:{push}:checkpoint"))
        await two.start()
        await settled()
    assert (len(hers.notices), len(his.notices)) == (2, 1)
