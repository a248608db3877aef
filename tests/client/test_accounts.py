"""Passwords and devices in the Python client and the terminal. No lost reply locks a device out."""

import json
from datetime import timedelta

import pytest
from grpc import StatusCode

from femhundre_client import Client, ErrorReason, FemhundreError, Patience
from femhundre_client.terminal.tokens import TokenFile
from tests.client.proxy import proxying
from tests.client.seating import FEMHUNDRE, run
from tests.support import operating

NO_RETRIES = Patience(overall=0, attempt=30)


@pytest.mark.parametrize("arrives", [[True], [False], [True, False], [False, True], [False, False]])
async def test_a_client_that_gave_up_on_replacing_its_token_is_not_locked_out(stack, arrives):
    async with proxying(stack.target) as proxy, Client(proxy.address, patience=NO_RETRIES) as server:
        me = await server.sign_up("Kari")
        for does_arrive in arrives:
            proxy.spoil("ReplaceToken", StatusCode.UNAVAILABLE, after=0 if does_arrive else None)
            with pytest.raises(FemhundreError):
                await me.replace_token()
        await me.replace_token()
        proxy.spoil("ReplaceToken", StatusCode.UNAVAILABLE)
        with pytest.raises(FemhundreError):
            await me.replace_token()
        assert (await me.player()).name == "Kari"


async def test_every_terminal_with_the_token_file_survives_a_lost_reply(stack, tmp_path):
    async with proxying(stack.target) as proxy, Client(proxy.address, patience=NO_RETRIES) as server:
        tokens, old = TokenFile(tmp_path / "tokens.json", "here"), (await server.sign_up("Kari")).token
        elsewhere = server.sign_in(old)
        tokens.back(server)
        for _ in range(2):
            asking = server.sign_in(old)
            await asking.player()
            proxy.spoil("ReplaceToken", StatusCode.UNAVAILABLE)
            with pytest.raises(FemhundreError):
                await tokens.sign_out_others(asking)
        assert (await server.sign_in(old).player()).name == "Kari"
        with pytest.raises(FemhundreError, match="signed out"):
            await elsewhere.player()


async def test_a_device_signs_in_and_out_although_replies_are_lost(stack):
    async with proxying(stack.target) as proxy, Client(proxy.address) as server:
        first = await server.sign_up("Kari")
        for method in ("SetPassword", "SignIn", "SignOutDevice"):
            proxy.spoil(method, StatusCode.UNAVAILABLE)
        await first.set_password("kari", "correct horse")
        second = await server.sign_in_with_password("kari", "correct horse", device_name="Phone")
        _, phone = (await first.account()).devices
        await second.sign_out_device(phone.device_id)
        with pytest.raises(FemhundreError) as caught:
            await second.player()
        assert caught.value.reason == ErrorReason.TOKEN_INVALID


@pytest.mark.slow
async def test_a_member_moves_between_terminals(host, store, tmp_path):
    stack = await host(access="members")
    _, code = await operating.invite(store)

    def at(machine, *arguments, typed=""):
        file = str(tmp_path / f"{machine}.json")
        return run(
            *FEMHUNDRE, *arguments, typed=typed, FEMHUNDRE_SERVER=stack.target, FEMHUNDRE_TOKEN_FILE=file
        )

    assert "--invitation" in (await at("home", "play", "--name", "Kari"))[2]
    assert (await at("home", "play", "--name", "Kari", "--invitation", code, typed="quit\n"))[0] == 0
    assert (await at("home", "account", "password", "kari", typed="correct horse\r\n"))[0] == 0
    assert "Signed in as Kari" in (await at("work", "account", "sign-in", "kari", typed="correct horse"))[1]
    assert json.loads((await at("work", "leaderboard", "--json"))[1]) == []
    assert (await at("work", "account", "sign-out", "--others"))[0] == 0
    assert (await at("work", "account", "show"))[1].count("Terminal") == 1
    status, _, err = await at("home", "play")
    assert status == 1
    assert "this device was signed out" in err

    link = (await at("work", "account", "link"))[1].strip()
    player_id = link.rpartition("/")[2].partition("-")[0]
    await operating.issue_link(store, player_id, timedelta(hours=1))
    shown = (await at("work", "account", "show"))[1]
    assert "Its link is unused" in shown
    assert "A sign-in link from the operator is unused" in shown
    assert "Signed in as Kari" in (await at("home", "account", "sign-in", link))[1]
    assert "cannot do this" in (await at("home", "account", "sign-out", "--others"))[2]
    changed = await at("work", "account", "password", "kari", typed="correct horse\nblåbær på tur\n")
    assert "Your password is changed" in changed[1]
    assert "Your other devices are signed out" in changed[1]
