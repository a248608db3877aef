"""Each act is in the audit log once, whatever is lost or repeated."""

import asyncio
import inspect

import pytest

from femhundre.v1.account_pb2 import ROLE_ADMIN
from femhundre.v1.admin_pb2 import INVITATION_STATE_OPEN, INVITATION_STATE_WITHDRAWN
from femhundre.v1.audit_pb2 import ACT_BAN, AuditEntry
from femhundre_client import Client, Patience
from femhundre_services.accounts.invitations.records import InvitationRecords
from femhundre_services.features import FEATURES
from femhundre_services.runtime.acts import audited
from femhundre_services.runtime.serving.receipts import Receipt
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.shared.audit_log import AuditLog
from femhundre_services.store.shared.players import Players, hash_token
from tests.accounts.audit.entries import acts
from tests.support.callers import refused
from tests.support.operating import invite, process_on
from tests.support.relay import Relay

EVERY_ACT = [
    "RENAME",
    "SET_ROLE",
    "BAN",
    "LIFT_BAN",
    "MARK_BOT",
    "CREATE_LINK",
    "CREATE_INVITATION",
    "WITHDRAW_INVITATION",
    "ABANDON_GAME",
]


async def every_act(send, player_id, game_id):
    """`send` is given an RPC's name and fields."""
    await send("RenameMember", player_id=player_id, name="Bodil")
    await send("SetRole", player_id=player_id, role=ROLE_ADMIN)
    await send("BanMember", player_id=player_id, reason="Rude to Kari")
    await send("LiftBan", player_id=player_id)
    await send("SetBotMark", player_id=player_id, bot_player=True)
    await send("CreateSignInLink", player_id=player_id)
    made = await send("CreateInvitation", uses=2)
    await send("WithdrawInvitation", invitation_id=made.invitation.invitation_id)
    await send("AbandonGame", game_id=game_id)


async def test_a_request_repeated_at_any_replica_gets_the_same_answer_and_one_entry(
    admin, visitor, replica, deal, store
):
    elsewhere = admin.at(await replica("lobby"))

    async def send(rpc, **fields):
        together = [getattr(each, rpc)(request_id=rpc, **fields) for each in (admin, admin)]
        first, second = await asyncio.gather(*together)
        assert first == second == await getattr(elsewhere, rpc)(request_id=rpc, **fields), rpc
        return first

    bo = await visitor.sign_up("Bo")
    await every_act(send, bo.id, (await deal()).game_id)
    assert await acts(store) == EVERY_ACT
    assert len(await InvitationRecords(store).all()) == 1

    entries, token = [], ""
    while not entries or token:
        page = await admin.ListAuditLog(page_size=4, page_token=token)
        entries, token = [*entries, *page.entries], page.next_page_token
    assert [(each.actor_name, each.player_name) for each in entries] == [("Åse", "")] * 3 + [
        ("Åse", "Bodil")
    ] * 6
    stored = b"".join(each.entry.SerializeToString() for each in entries)
    assert [word for word in ("Åse", "Bo", "Kari") if word.encode() in stored] == []


@pytest.mark.parametrize("lost", ["the act", "the confirmation"])
async def test_a_request_that_was_cut_short_is_finished_by_its_retry(
    admin, visitor, deal, store, monkeypatch, lost
):
    cut = []

    async def audited_unless_cut(process, receipt, entry, act):
        async def fail():
            if lost == "the confirmation":
                await act()
            raise StoreUnavailable

        return await audited(process, receipt, entry, fail if cut else act)

    for feature in FEATURES:
        for part in (feature, *feature.calls):
            if hasattr(module := inspect.getmodule(part), "audited"):
                monkeypatch.setattr(module, "audited", audited_unless_cut)

    async def send(rpc, **fields):
        cut.append(True)
        with refused("STORE_UNAVAILABLE"):
            await getattr(admin, rpc)(request_id=rpc, **fields)
        assert (await acts(store))[-1].endswith("?")
        cut.clear()
        return await getattr(admin, rpc)(request_id=rpc, **fields)

    bo, table = await visitor.sign_up("Bo"), await deal()
    await every_act(send, bo.id, table.game_id)
    assert await acts(store) == EVERY_ACT
    assert (await table.stored()).state.ended
    assert [each.withdrawn for each in await InvitationRecords(store).all()] == [True]
    assert (await bo.GetPlayer()).player.name == "Bodil"


async def test_the_client_repeats_a_call_whose_connection_was_cut(stack, admin, visitor, store):
    async with (
        Relay(stack.target) as relay,
        Client(relay.target, token=admin.token, patience=Patience(attempt=30)) as client,
    ):
        await client.admin.status()
        loss = relay.lose_reply(b"lost.example", cut=True)
        made = await client.admin.invite(page_url="https://lost.example")
    assert loss.done.is_set()
    assert await acts(store) == ["CREATE_INVITATION"]
    (stored,) = await InvitationRecords(store).all()
    assert stored.code_hash == hash_token(made.link.url.rpartition("/")[2])


async def test_a_late_retry_does_not_undo_what_came_after(admin, visitor, store):
    bo = await visitor.sign_up("Bo")
    await admin.BanMember(player_id=bo.id, request_id="ban")
    await admin.LiftBan(player_id=bo.id)
    assert not (await admin.BanMember(player_id=bo.id, request_id="ban")).member.HasField("ban_time")
    with refused("REQUEST_ID_REUSED"):
        await admin.LiftBan(player_id=bo.id, request_id="ban")
    link = (await admin.CreateSignInLink(player_id=bo.id, request_id="link")).link
    await visitor.SignIn(link=link.url)
    with refused("LINK_INVALID"):
        await admin.CreateSignInLink(player_id=bo.id, request_id="link")
    assert await acts(store) == ["BAN", "LIFT_BAN", "CREATE_LINK"]


async def test_what_changes_nothing_leaves_no_entry(admin, visitor, deal, store):
    bo, table = await visitor.sign_up("Bo"), await deal()
    await admin.LiftBan(player_id=bo.id)
    await admin.SetBotMark(player_id=bo.id)
    await admin.RenameMember(player_id=bo.id, name=" Bo ")
    await admin.AbandonGame(game_id=table.game_id)
    for ended in (table, await deal(moves=None)):
        with refused("GAME_OVER"):
            await admin.AbandonGame(game_id=ended.game_id)
    assert await acts(store) == ["ABANDON_GAME"]


async def test_the_entry_stays_if_the_first_attempt_finds_that_its_retry_did_the_work(store):
    process, receipt = process_on(store), Receipt()
    retry_began, first_ended = asyncio.Event(), asyncio.Event()

    async def retry():
        retry_began.set()
        await first_ended.wait()
        return True

    async def first():
        nonlocal retrying
        retrying = asyncio.create_task(audited(process, receipt, AuditEntry(act=ACT_BAN), retry))
        await retry_began.wait()
        return False

    retrying = None
    await audited(process, receipt, AuditEntry(act=ACT_BAN), first)
    first_ended.set()
    await retrying
    assert await acts(store) == ["BAN"]


async def test_invitations_are_listed_newest_first_with_a_qr_code_and_no_shared_codes(
    admin, new_admin, store
):
    old_id, _ = await invite(store)
    made = [await each.CreateInvitation(request_id="same") for each in (admin, await new_admin("Bo"))]
    assert made[0].link.url != made[1].link.url
    assert made[0].link.qr_code.startswith(b"\x89PNG")
    await admin.WithdrawInvitation(invitation_id=old_id)
    first = await admin.ListInvitations(page_size=2)
    last = await admin.ListInvitations(page_token=first.next_page_token)
    assert list(first.invitations) == [made[1].invitation, made[0].invitation]
    assert first.invitations[0].state == INVITATION_STATE_OPEN
    assert ([each.state for each in last.invitations], last.next_page_token) == (
        [INVITATION_STATE_WITHDRAWN],
        "",
    )


async def test_a_second_attempt_does_not_extend_a_sign_in_link(admin, visitor, store):
    bo = await visitor.sign_up("Bo")
    first = await admin.CreateSignInLink(player_id=bo.id, request_id="link")
    stored, (entry,) = await Players(store).get(bo.id), await AuditLog(store).all()
    entry.unconfirmed = True  # as after a crash, so that the act is done again
    await AuditLog(store).change(entry.entry_id, lambda _: entry)
    assert await admin.CreateSignInLink(player_id=bo.id, request_id="link") == first
    assert await Players(store).get(bo.id) == stored
    assert await acts(store) == ["CREATE_LINK"]


async def test_a_late_retry_of_a_request_that_changed_nothing_does_not_act(admin, visitor, store):
    bo = await visitor.sign_up("Bo")
    await admin.LiftBan(player_id=bo.id, request_id="lift")
    await admin.RenameMember(player_id=bo.id, name="Bo", request_id="rename")
    await admin.RenameMember(player_id=bo.id, name="Bodil")
    banned = (await admin.BanMember(player_id=bo.id)).member
    assert (await admin.LiftBan(player_id=bo.id, request_id="lift")).member == banned
    assert (await admin.RenameMember(player_id=bo.id, name="Bo", request_id="rename")).member == banned
    with refused("REQUEST_ID_REUSED"):
        await admin.RenameMember(player_id=bo.id, name="Kari", request_id="rename")
    assert await acts(store) == ["RENAME", "BAN"]


async def test_an_act_that_fails_after_it_has_written_keeps_its_entry(admin, visitor, store):
    bo = await visitor.sign_up("Bo")
    await store.call("HSET", "fh:{lobby}:tickets", bo.id, b"\xff\xff\xff")
    with refused("INTERNAL_ERROR"):
        await admin.BanMember(player_id=bo.id)
    assert (await Players(store).get(bo.id)).account.HasField("ban")
    assert await acts(store) == ["BAN?"]
