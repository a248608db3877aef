"""What an admin may do to players, and what the others then see."""

import asyncio

import pytest

from femhundre.v1.account_pb2 import ROLE_ADMIN, ROLE_MEMBER
from femhundre.v1.lobby_records_pb2 import TICKET_STATE_CANCELLED
from femhundre.v1.table_pb2 import TABLE_STATE_CLOSED
from femhundre.v1.view_pb2 import CONTROL_PLAYER
from femhundre_services.lobby.queue.tickets import Tickets
from femhundre_services.store.shared.players import Players
from tests.accounts.audit.entries import acts
from tests.support import operating
from tests.support.callers import refused, rest_of
from tests.support.games import GameBuilder, add_player
from tests.support.operating import process_on
from tests.support.tables import until_caught_up, until_event


async def names(admin, **filters):
    found, token = [], ""
    while True:
        page = await admin.ListMembers(page_size=2, page_token=token, **filters)
        found += [member.name for member in page.members]
        if not (token := page.next_page_token):
            return found


async def test_members_are_listed_by_name_in_pages_and_can_be_searched(admin, store, visitor):
    made = [(await add_player(store, name))[0] for name in ("Øyvind", "bo", "Bo", "Bodil", "Ærlig", "Zoë")]
    await (await visitor.sign_up("Kari")).SetPassword(user_name="bokorm", password="correct horse")
    await admin.BanMember(player_id=made[3].player_id)
    everyone = await names(admin)
    assert (sorted(everyone[:2]), everyone[2:]) == (
        ["Bo", "bo"],
        ["Bodil", "Kari", "Zoë", "Ærlig", "Øyvind", "Åse"],
    )
    assert (await names(admin, query=" BO"))[2:] == ["Bodil", "Kari"]
    assert await names(admin, query="A\u030as") == await names(admin, admins=True) == ["Åse"]
    assert await names(admin, query=made[0].player_id) == await names(
        admin, query=f"#{made[0].player_id[:6]}"
    )
    assert await names(admin, query=made[0].player_id) == ["Øyvind"]
    assert await names(admin, banned=True) == ["Bodil"]
    assert await names(admin, query="*") == []
    token = (await admin.ListMembers(page_size=2)).next_page_token
    with refused("INVALID_REQUEST", "page_token"):
        await admin.ListMembers(page_token=token, query="bo")


async def test_bad_requests_name_their_cause_and_leave_no_entry(admin, visitor, store):
    bo = (await visitor.sign_up("Bo")).id
    for call, reason, naming in [
        (lambda: admin.BanMember(player_id="0" * 32), "PLAYER_NOT_FOUND", ""),
        (lambda: admin.BanMember(player_id="Bo"), "INVALID_REQUEST", "player_id"),
        (lambda: admin.BanMember(player_id=bo, reason="x" * 201), "INVALID_REQUEST", "200"),
        (lambda: admin.BanMember(player_id=bo, reason="\x1b[2J"), "INVALID_REQUEST", "control"),
        (lambda: admin.BanMember(player_id=admin.id), "INVALID_REQUEST", "yourself"),
        (lambda: admin.SetRole(player_id=admin.id, role=ROLE_MEMBER), "INVALID_REQUEST", "own role"),
        (lambda: admin.SetRole(player_id=bo), "INVALID_REQUEST", "role"),
        (lambda: admin.SetRole(player_id=bo, role=7), "INVALID_REQUEST", "role"),
        (lambda: admin.RenameMember(player_id=bo, name=" "), "INVALID_REQUEST", "empty"),
        (lambda: admin.CreateSignInLink(player_id=bo, hours=721), "INVALID_REQUEST", "720"),
        (lambda: admin.CreateInvitation(days=2**32 - 1), "INVALID_REQUEST", "days"),
        (lambda: admin.CreateInvitation(page_url="javascript:alert(1)"), "INVALID_REQUEST", "https://"),
        (lambda: admin.WithdrawInvitation(invitation_id="nothing"), "INVITATION_INVALID", "no invitation"),
        (lambda: admin.AbandonGame(game_id="0" * 32), "GAME_NOT_FOUND", ""),
    ]:
        with refused(reason, naming):
            await call()
    assert await acts(store) == []


@pytest.mark.parametrize("act", [{"role": ROLE_MEMBER}, {}], ids=["roles", "bans"])
async def test_two_admins_cannot_remove_each_other_at_once(store, new_admin, monkeypatch, act):
    one, other = await new_admin("Åse"), await new_admin("Bo")
    save, both_have_read, arrived = Players.save, asyncio.Event(), []

    async def save_together(*arguments, **options):
        arrived.append(1)
        if len(arrived) == 2:
            both_have_read.set()
        await both_have_read.wait()
        return await save(*arguments, **options)

    monkeypatch.setattr(Players, "save", save_together)
    rpc = "SetRole" if act else "BanMember"
    calls = [getattr(a, rpc)(player_id=b.id, **act) for a, b in [(one, other), (other, one)]]
    answers = await asyncio.gather(*calls, return_exceptions=True)
    (failed,) = [answer for answer in answers if isinstance(answer, Exception)]
    with refused("NOT_ADMIN"):
        raise failed
    records = await Players(store).get_many([one.id, other.id])
    assert sum(each.account.role == ROLE_ADMIN and not each.account.HasField("ban") for each in records) == 1
    assert len(await acts(store)) == 1


async def test_a_banned_player_leaves_tables_and_the_queue_and_their_streams_end(admin, visitor, store):
    bo, kari = await visitor.sign_up("Bo"), await visitor.sign_up("Kari")
    shared, alone = await bo.create_table(seats=3), await bo.create_table(seats=2)
    await kari.JoinTable(table_id=shared.table_id)
    watching, queued = kari.WatchTable(table_id=shared.table_id), await bo.queue(sizes=[2])
    await watching.read()
    await admin.BanMember(player_id=bo.id, reason="Rude\nto Kari")
    with refused("PLAYER_BANNED", "Rude to Kari"):
        await asyncio.wait_for(rest_of(queued), 10)
    while (table := (await watching.read()).table).host_player_id != kari.id:
        pass
    watching.cancel()
    assert [seat.occupant.name for seat in table.seats if seat.HasField("occupant")] == ["Kari"]
    assert (await kari.get_table(alone)).state == TABLE_STATE_CLOSED
    assert (await Tickets(process_on(store)).get(bo.id)).state == TICKET_STATE_CANCELLED


async def test_a_banned_players_games_go_on_and_they_can_return_once_it_is_lifted(admin, visitor, deal):
    table = await deal(3, moves=6)
    seat = await table.turn()
    player_id = (await table.stored()).setup.seats[seat].player_id
    watching = table.watch(visitor, (seat + 1) % 3)
    await until_caught_up(watching)
    await admin.BanMember(player_id=player_id)
    await asyncio.wait_for(until_event(watching, "seat_handed_to_bot"), 30)
    await asyncio.wait_for(until_event(watching, "discarded"), 30)
    watching.cancel()
    assert (await table.view(visitor)).seats[seat].HasField("leave_time")
    await admin.LiftBan(player_id=player_id)
    await table.act(visitor, "ReturnToSeat", seat)
    assert (await table.stored()).control(seat) == CONTROL_PLAYER


async def test_an_admin_sees_private_games_but_no_hidden_card(admin, visitor, deal):
    table = await deal(2, moves=4, private=True)
    assert [game.setup.game_id for game in (await admin.ListGames(live=True)).games] == [table.game_id]
    assert not (await visitor.ListGames(live=True)).games
    game = {"game_id": table.game_id}
    assert (await admin.GetView(**game)).view == (await visitor.GetView(**game)).view
    assert await admin.ListEvents(**game) == await visitor.ListEvents(**game)
    with refused("GAME_NOT_OVER"):
        await admin.DownloadLog(**game).read()


async def test_an_admin_gets_no_link_into_an_opponents_seat(admin, new_admin, store, visitor):
    (me,), (bo, _) = await Players(store).get_many([admin.id]), await add_player(store, "Bo")
    await GameBuilder([{"player_id": me.player_id, "name": me.name}, bo]).store(store)
    with refused("INVALID_REQUEST", "another admin"):
        await admin.CreateSignInLink(player_id=bo.player_id)
    link = (await (await new_admin("Kari")).CreateSignInLink(player_id=bo.player_id)).link
    assert (await visitor.SignIn(link=link.url)).player.name == "Bo"


async def test_an_admin_who_loses_the_role_is_refused_at_once(admin, new_admin):
    bo = await new_admin("Bo")
    await bo.GetStatus()
    await admin.SetRole(player_id=bo.id, role=ROLE_MEMBER)
    with refused("NOT_ADMIN"):
        await bo.GetStatus()


async def test_the_status_names_a_service_that_is_down(replica, store):
    player, token = await add_player(store)
    await operating.set_role(store, player.player_id, ROLE_ADMIN)
    status = await (await replica("lobby", "game", access="members")).with_token(token).GetStatus()
    assert (status.healthy, status.durable, status.members_only) == (False, True, True)
    assert {each.service: each.replicas for each in status.services} == {"game": 1, "scoring": 0, "lobby": 1}
    assert any("scoring" in problem for problem in status.problems)
