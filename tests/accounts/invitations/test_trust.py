"""Sign-in links and invitations end with the trust that they rest on."""

import asyncio
import json

import pytest

from femhundre.v1.account_pb2 import ROLE_ADMIN, ROLE_MEMBER
from femhundre.v1.admin_pb2 import INVITATION_STATE_WITHDRAWN
from femhundre_services.store.shared.player_log import PLAYERS_KEY
from femhundre_services.store.transaction import Transaction
from tests.support import operating
from tests.support.callers import refused
from tests.support.released import released_program


@pytest.fixture
async def visitor(replica):
    return await replica("lobby", access="members")


async def grants_of(admin, player_id):
    link = (await admin.CreateSignInLink(player_id=player_id)).link.url
    return link, (await admin.CreateInvitation(uses=5)).link.url


async def end_term(end, admin, bo):
    match end:
        case "role":
            await admin.SetRole(player_id=bo.id, role=ROLE_MEMBER)
        case "ban":
            await admin.BanMember(player_id=bo.id)
        case "erasure":
            await admin.EraseMember(player_id=bo.id)
        case "own erasure":
            await bo.EraseAccount(player_id=bo.id)


async def are_ended(visitor, link, invitation):
    with refused("LINK_INVALID"):
        await visitor.SignIn(link=link)
    with refused("INVITATION_INVALID", "withdrawn"):
        await visitor.CreatePlayer(name="Again", invitation=invitation)


@pytest.mark.parametrize("end", ["role", "ban", "erasure"])
async def test_an_admins_grants_end_for_good_with_their_term(admin, new_admin, visitor, end):
    bo = await new_admin("Bo")
    grants = await grants_of(bo, admin.id)
    assert (await admin.GetAccount()).account.pending_link.admin_name == "Bo"
    await end_term(end, admin, bo)
    await are_ended(visitor, *grants)
    assert not (await admin.GetAccount()).account.HasField("pending_link")
    assert [each.state for each in (await admin.ListInvitations()).invitations] == [
        INVITATION_STATE_WITHDRAWN
    ]
    if end != "erasure":
        await admin.SetRole(player_id=bo.id, role=ROLE_ADMIN)
        await admin.LiftBan(player_id=bo.id)
        await are_ended(visitor, *grants)
        link, invitation = await grants_of(bo, admin.id)
        await visitor.SignIn(link=link)
        await visitor.CreatePlayer(name="New", invitation=invitation)


@pytest.mark.slow
@pytest.mark.parametrize("end", ["role", "ban", "erasure", "own erasure"])
async def test_a_link_that_was_used_beforehand_takes_over_no_account_afterwards(
    admin, new_admin, visitor, end
):
    bo = await new_admin("Bo")
    await admin.SetPassword(user_name="kari", password="fire ord uten mening")
    first = (await visitor.SignIn(link=(await grants_of(bo, admin.id))[0])).token
    second = (await visitor.SignIn(device_token=first)).token
    await end_term(end, admin, bo)
    for device in map(admin.with_token, (first, second)):
        assert (await device.GetPlayer()).player.player_id == admin.id
        with refused("WRONG_PASSWORD"):
            await device.SetPassword(user_name="kari", password="noe helt annet enn før")
        with refused("DEVICE_LIMITED"):
            await device.LiftBan(player_id=bo.id)
        with refused("DEVICE_LIMITED"):
            await device.ReplaceToken()
    assert [device.limited for device in (await admin.GetAccount()).account.devices] == [False, True, True]


@pytest.mark.parametrize("use", ["link", "invitation", "unban"])
async def test_a_ban_wins_over_a_use_that_is_under_way(admin, new_admin, visitor, store, monkeypatch, use):
    bo, kari = await new_admin("Bo"), await new_admin("Kari")
    link, invitation = await grants_of(bo, admin.id)
    await operating.ban(store, kari.id)
    commit = Transaction.commit

    async def ban_first(writing):
        if PLAYERS_KEY in writing._keys:
            monkeypatch.setattr(Transaction, "commit", commit)
            await operating.ban(store, bo.id)
        return await commit(writing)

    monkeypatch.setattr(Transaction, "commit", ban_first)
    reason, call = {
        "link": ("LINK_INVALID", lambda: visitor.SignIn(link=link)),
        "invitation": ("INVITATION_INVALID", lambda: visitor.CreatePlayer(name="Bo", invitation=invitation)),
        "unban": ("NOT_ADMIN", lambda: bo.LiftBan(player_id=kari.id)),
    }[use]
    with refused(reason):
        await call()


async def test_a_ban_withdraws_the_invitation_and_says_so(admin, visitor):
    made = await admin.CreateInvitation(uses=5)
    bo, kari = [(await visitor.CreatePlayer(name=name, invitation=made.link.url)).player for name in "BK"]
    for _ in range(2):  # the second is a retry
        assert (
            await admin.BanMember(player_id=bo.player_id, request_id="ban")
        ).member.ban_withdrew_invitation
    assert (await admin.ListAuditLog()).entries[0].entry.invitation_id == made.invitation.invitation_id
    await admin.LiftBan(player_id=bo.player_id)
    with refused("INVITATION_INVALID", "withdrawn"):
        await visitor.CreatePlayer(name="Bo again", invitation=made.link.url)
    assert not (await admin.BanMember(player_id=kari.player_id)).member.ban_withdrew_invitation


@pytest.mark.slow
async def test_the_command_says_that_the_invitation_is_withdrawn(admin, visitor, femhundre):
    made = await admin.CreateInvitation(uses=5)
    await visitor.CreatePlayer(name="Bo", invitation=made.link.url)
    invitation_id = made.invitation.invitation_id
    assert f"{invitation_id}, is withdrawn" in (await femhundre("players", "ban", "Bo")).stdout
    assert f"withdrew invitation {invitation_id}" in (await femhundre("audit")).stdout


RELEASED_CLUB = """
import asyncio, json, sys
from femhundre.v1.account_pb2 import ROLE_ADMIN, ROLE_MEMBER
from femhundre_client import Client
from tests.formats.stage import released

Club, Actor = released("operations.admin.club").Club, released("store.audit_log").Actor
hosting, Settings = released("operations.hosting").hosting, released("runtime.settings").Settings

async def main():
    settings = Settings(redis=sys.argv[1], port=0, metrics_port=0, access="members")
    async with hosting(settings, ("lobby",)) as stack, Client(stack.target) as server:
        process = stack.process
        operator, made = lambda: Club(process.store, settings, Actor(), process.identities.note), {}

        async def member(invitation=""):
            me = await server.sign_up("Bo", invitation=invitation or (await operator().invite()).link.url)
            return me, (await me.player()).player_id

        for name in ("operator", "stays", "goes later", "gone", "gone and back"):
            me, player_id = await member()
            await operator().set_role(player_id, ROLE_ADMIN)
            club = operator if name == "operator" else lambda: me.admin
            link = await club().sign_in_link((await member())[1])
            made[name] = player_id, link.url, (await club().invite(uses=5)).link.url
        await operator().set_role(made["gone"][0], ROLE_MEMBER)
        await operator().ban(made["gone and back"][0])
        await operator().lift_ban(made["gone and back"][0])
        made["misused"] = (await operator().invite(uses=5)).link.url
        await operator().ban((await member(made["misused"]))[1])
    print(json.dumps(made))

asyncio.run(main())
"""


@pytest.mark.slow
async def test_what_format_2_stored_follows_the_same_rules(redis_url, host, connect, tmp_path):
    released = released_program(tmp_path / "released", "ed4de94")
    made = json.loads((await asyncio.to_thread(released.python, "-c", RELEASED_CLUB, redis_url)).stdout)
    stack = await host("lobby")
    visitor, store = await connect(stack), stack.process.store
    assert await store.call("TTL", "fh:{lobby}:new-players") > 0  # Format 2's count would expire by itself.
    await store.call("DEL", "fh:{lobby}:new-players")
    await visitor.CreatePlayer(name="In time", invitation=made["goes later"][2])
    await operating.set_role(store, made["goes later"][0], ROLE_MEMBER)
    for name in ("goes later", "gone", "gone and back"):
        await operating.set_role(store, made[name][0], ROLE_ADMIN)
        await are_ended(visitor, *made[name][1:])
    with refused("INVITATION_INVALID", "withdrawn"):
        await visitor.CreatePlayer(name="Bo again", invitation=made["misused"])
    for name in ("operator", "stays"):
        await visitor.SignIn(link=made[name][1])
        await visitor.CreatePlayer(name="New", invitation=made[name][2])
