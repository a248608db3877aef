"""Signing up at a members-only server."""

import asyncio
from datetime import timedelta

from femhundre_services.operations.in_process import operator_client
from femhundre_services.store.shared.players import new_token
from tests.support.callers import reason_of, refused
from tests.support.operating import invite, process_on

WEEK = timedelta(days=7)


async def test_earlier_players_are_members_and_strangers_need_an_invitation(replica):
    early = await (await replica("lobby")).sign_up()
    stranger = await replica("lobby", access="members")
    await early.at(stranger).ListTables()
    with refused("MEMBERS_ONLY"):
        await stranger.CreatePlayer(name="Ola")
    with refused("MEMBERS_ONLY"):
        await early.at(stranger).CreatePlayer(name="A friend")


async def test_an_invitation_admits_as_many_as_it_says_and_a_retry_is_no_use(store, replica):
    replicas = [await replica("lobby", access="members") for _ in range(2)]
    _, code = await invite(store, 3)
    first = {"name": "Kari", "token": new_token(), "invitation": f"https://kort.example.org/#/invite/{code}"}
    (player_id,) = {(await each.CreatePlayer(**first)).player.player_id for each in replicas}
    rush = (replicas[n % 2].CreatePlayer(name="Ola", invitation=code.upper()) for n in range(8))
    failures = [e for e in await asyncio.gather(*rush, return_exceptions=True) if isinstance(e, Exception)]
    assert list(map(reason_of, failures)) == ["INVITATION_INVALID"] * 6
    assert (await replicas[0].CreatePlayer(**first)).player.player_id == player_id


async def test_an_invitation_that_has_ended_says_why(store, replica):
    stranger = await replica("lobby", access="members")
    _, expired = await invite(store, 1, -WEEK)
    invitation_id, withdrawn = await invite(store, 1, WEEK)
    await operator_client(process_on(store)).admin.withdraw_invitation(invitation_id)
    for code, why in ((expired, "expired"), (withdrawn, "withdrawn"), (invitation_id, "unknown")):
        with refused("INVITATION_INVALID", why):
            await stranger.CreatePlayer(name="Ola", invitation=code)
