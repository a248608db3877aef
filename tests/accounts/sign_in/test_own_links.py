"""A player's own link, and what the device that it signs in may do."""

import asyncio
from datetime import timedelta

import pytest

from femhundre.v1.account_pb2 import ROLE_ADMIN
from femhundre_services.accounts.sign_in import feature as account_calls
from tests.support import operating
from tests.support.callers import RPCS, refusal, refused

PASSWORD = "blåbær på tur"


@pytest.fixture
async def stranger(stack, connect):
    return await connect(stack)


@pytest.fixture
async def kari(stranger):
    return await stranger.sign_up("Kari")


async def link_of(device):
    return (await device.CreateOwnLink(page_url="https://kort.example.org")).link.url


async def device_by(link, stranger):
    return stranger.with_token((await stranger.SignIn(link=link)).token)


async def sign_out(device):
    (own,) = [each for each in (await device.GetAccount()).account.devices if each.current]
    await device.SignOutDevice(device_id=own.device_id)


async def test_a_link_holds_no_token_and_signs_in_one_device(stranger, kari):
    link = await link_of(kari)
    assert kari.token not in link
    assert (await kari.GetAccount()).account.devices[0].HasField("link_expires")
    tries = [stranger.SignIn(link=f"{link}/game/{'0' * 32}") for _ in range(4)]
    answers = await asyncio.gather(*tries, return_exceptions=True)
    assert [each.player.name for each in answers if not isinstance(each, Exception)] == ["Kari"]
    devices = (await kari.GetAccount()).account.devices
    assert [(each.limited, each.HasField("link_expires")) for each in devices] == [
        (False, False),
        (True, False),
    ]


@pytest.mark.parametrize("end", ["time", "another link", "sign-out", "new token", "password"])
async def test_a_link_ends_with_what_it_rests_on(stranger, kari, monkeypatch, end):
    if end == "time":
        monkeypatch.setattr(account_calls, "_OWN_LINK_LASTS", timedelta(0))
    link = await link_of(kari)
    match end:
        case "another link":
            await link_of(kari)
        case "sign-out":
            await sign_out(kari)
        case "new token":
            await kari.ReplaceToken()
        case "password":
            await kari.SetPassword(user_name="kari", password=PASSWORD)
    with refused("LINK_INVALID"):
        await stranger.SignIn(link=link)


async def test_whoever_finds_a_link_can_play_but_not_take_the_account(stranger, kari, store):
    await operating.set_role(store, kari.id, ROLE_ADMIN)
    _, recovery = await operating.issue_link(store, kari.id, timedelta(hours=1))
    finder = await device_by(await link_of(kari), stranger)
    await finder.create_table(seats=2)
    owners_device = (await finder.GetAccount()).account.devices[0].device_id
    for call, fields in (
        (finder.ReplaceToken, {}),
        (finder.SignOutDevice, {"device_id": owners_device}),
        (finder.SetPassword, {"user_name": "thief", "password": PASSWORD}),
        (finder.EraseAccount, {"player_id": kari.id}),
        (finder.MarkAsBot, {}),
        (finder.CreateOwnLink, {}),
        (stranger.SignIn, {"device_token": finder.token}),
    ):
        with refused("DEVICE_LIMITED"):
            await call(**fields)
    for name, rpc in RPCS.items():
        if rpc.containing_service.name == "AdminService":
            call = getattr(finder, name)()
            with refused("DEVICE_LIMITED"):
                await (call.read() if rpc.server_streaming else call)

    await sign_out(kari)
    assert await refusal(finder.ReplaceToken()) == "DEVICE_LIMITED", (
        "alone, it still cannot end the recovery link"
    )
    await (await device_by(recovery, stranger)).ReplaceToken()
    assert await refusal(finder.GetPlayer()) == "TOKEN_INVALID"


async def test_the_password_lifts_the_limit(stranger, kari):
    await kari.SetPassword(user_name="kari", password=PASSWORD)
    phone = await device_by(await link_of(kari), stranger)
    with refused("WRONG_PASSWORD"):
        await phone.SetPassword(user_name="kari", password="another one")
    account = (
        await phone.SetPassword(user_name="kari", password=PASSWORD, current_password=PASSWORD)
    ).account
    assert [each.limited for each in account.devices] == [False, False]


async def test_a_player_with_no_password_can_move_from_device_to_device(stranger, kari):
    phone = await device_by(await link_of(kari), stranger)
    await sign_out(kari)
    await device_by(await link_of(phone), stranger)
    account = (await phone.SetPassword(user_name="kari", password=PASSWORD)).account
    assert [each.limited for each in account.devices] == [False, True]
