"""The client's calls against the real services."""

import asyncio
import inspect
import json
import re

import pytest
import trustme
from grpc import StatusCode

import femhundre_client
from femhundre.v1 import admin_pb2, game_pb2, lobby_pb2, scoring_pb2
from femhundre.v1.setup_pb2 import BOT_LEVEL_EASY, BOT_LEVEL_SHARP
from femhundre.v1.view_pb2 import CONTROL_PLAYER, CONTROL_STAND_IN, Cursor
from femhundre_client import Client, ErrorReason, FemhundreError, play_bot
from femhundre_engine import BOTS, Discard, Drew, RoundDealt, Rules
from tests.client.seating import ROOT, against_a_bot, two_players
from tests.support.waiting import eventually


async def failure(call):
    with pytest.raises(FemhundreError) as caught:
        await call
    return caught.value


def test_every_rpc_is_covered():
    source = "".join(path.read_text() for path in (ROOT / "clients/femhundre_client").glob("*.py"))
    files = (game_pb2, lobby_pb2, scoring_pb2, admin_pb2)
    rpcs = [
        rpc.name for file in files for api in file.DESCRIPTOR.services_by_name.values() for rpc in api.methods
    ]
    # Those two give in pages what the client reads from streams.
    assert [rpc for rpc in rpcs if not re.search(rf"\.{rpc}\b", source)] == ["ListFeed", "ListActivity"]


def test_every_public_method_is_in_the_manual():
    manual = (ROOT / "docs/python/client.md").read_text()
    for kind in ("Client", "Tables", "Challenges", "Tournaments", "Pads", "Game", "Admin"):
        methods = inspect.getmembers(getattr(femhundre_client, kind), inspect.isfunction)
        names = [name for name, _ in methods if not name.startswith("_")]
        assert [name for name in names if f"`{name}`" not in manual] == []


async def test_moves_are_taken_as_text_engine_moves_and_legal_moves(server):
    first, second = await two_players(server)
    drawn = await first.move("DRAW")
    await first.move(Discard(drawn.view.hand[0]))
    made = await second.move((await second.view()).legal_moves[0])
    assert made.view.drawn


@pytest.mark.parametrize(
    ("moves", "options", "reason"),
    [
        (["discard AH"], {}, ErrorReason.MUST_DRAW_FIRST),
        (["juggle"], {}, ErrorReason.INVALID_REQUEST),
        (["draw", "draw"], {}, ErrorReason.PICKUP_NOT_ALONE),
        (["draw"], {"expected_version": 1}, ErrorReason.VERSION_CONFLICT),
        (["draw"], {"expected_version": Cursor(version=1, marker=1)}, ErrorReason.VERSION_CONFLICT),
    ],
)
async def test_a_refusal_is_the_same_error_by_call_and_on_the_stream(server, moves, options, reason):
    game, _ = await two_players(server)
    by_call = await failure(game.move(*moves, **options))
    async with game.play(after=(await game.view()).cursor) as seat:
        await anext(seat)
        on_stream = await failure(seat.move(*moves, **options))
        assert await seat.move("draw")
    assert by_call.reason == reason
    assert on_stream.args == by_call.args
    assert str(by_call).startswith(ErrorReason.Name(reason))


async def test_a_bot_is_given_the_whole_round_as_its_seat_saw_it_even_when_it_comes_late(server):
    first, second = await two_players(server)
    drawn = await first.move("draw")
    await first.move(Discard(drawn.view.hand[0]))
    given = []

    def noting(view, events):
        given.append((view, events))
        return BOTS["steady"](view, events)

    views = await asyncio.gather(play_bot(first, BOTS["steady"]), play_bot(second, noting))
    assert views[0].ended.winners
    assert Drew(drawn.view.seat, None) in given[0][1]
    for view, events in given:
        assert [event.round for event in events if isinstance(event, RoundDealt)] == [view.round]
        assert [bool(hand) for hand in events[0].hands] == [seat == view.seat for seat in range(2)]


async def test_a_bot_cannot_play_for_a_spectator(server):
    game, _ = await two_players(server)
    stranger = await server.sign_up("Kari")
    assert (await failure(play_bot(stranger.game(game.id), BOTS["easy"]))).reason == ErrorReason.NOT_SEATED


async def test_an_ended_game_has_its_scores_log_history_and_rematch(server):
    me = await server.sign_up("Åse")
    game = await against_a_bot(me)
    view = await play_bot(game, BOTS["steady"])
    assert (await game.scoreboard(min_version=view.cursor.version)).totals == view.ended.totals
    assert (await game.view(version=3, reveal=True)).revealed.stock
    assert all(json.loads(line) for line in (await game.download_log()).splitlines())
    assert sum([len(update.events) async for update in game.updates(page_size=7)]) == view.cursor.version

    async def results():
        return [result.setup.game_id async for result in me.ended_games()]

    assert await eventually(results) == [game.id]
    assert (await me.stats()).games == 1
    again = await me.tables.wait_for_game((await game.rematch()).table_id)
    assert [open_game.setup.game_id async for open_game in me.open_games()] == [again.id]


async def test_a_host_arranges_a_table(server):
    host, guest = await server.sign_up("Åse"), await server.sign_up("Bjørn")
    table_id = (await host.tables.create(seats=3)).table_id
    assert [table.table_id async for table in guest.tables.list()] == [table_id]
    await guest.tables.join(table_id)
    await guest.tables.leave(table_id)
    await host.tables.add_bot(table_id, "sharp", seat=2)
    await host.tables.add_bot(table_id)
    await host.tables.clear_seat(table_id, 1)
    await host.tables.update(table_id, rules=Rules(target=200), turn_seconds=0)
    game = await host.tables.start(table_id, fill_with="easy")
    setup = (await game.view()).setup
    assert [seat.bot for seat in setup.seats[1:]] == [BOT_LEVEL_EASY, BOT_LEVEL_SHARP]
    assert (setup.rules.target, setup.turn_seconds) == (200, 0)
    assert (await guest.tables.get(table_id)).game_id == game.id
    with pytest.raises(ValueError, match="easy, steady, sharp"):
        await host.tables.create(bots=["clever"])


async def test_a_seat_goes_to_a_bot_and_comes_back(server):
    first, second = await two_players(server)
    view = await first.view()
    assert await first.hint() in view.legal_moves
    seat = 1 - view.seat
    await second.hand_seat_to_bot(seat)
    assert (await first.view()).seats[seat].control == CONTROL_STAND_IN
    await second.return_to_seat()
    assert (await first.view()).seats[seat].control == CONTROL_PLAYER


async def test_a_ticket_reports_progress_until_it_is_cancelled(server):
    me, progress = await server.sign_up("Åse"), []
    ticket = asyncio.create_task(me.find_match(sizes=[8], on_waiting=progress.append))
    await eventually(lambda: progress)
    assert await me.cancel_ticket()
    assert (await failure(ticket)).code is StatusCode.CANCELLED


async def test_a_watch_outlives_the_replacing_of_its_own_token(server):
    me = await server.sign_up("Åse")
    old = server.sign_in(me.token)
    table_id = (await me.tables.create(seats=2, private=True)).table_id
    mine, stolen = me.tables.watch(table_id), old.tables.watch(table_id)
    await anext(mine), await anext(stolen)
    await me.replace_token()
    assert (await failure(anext(stolen))).reason == ErrorReason.TOKEN_INVALID
    assert (await me.rename("Åsa")).name == "Åsa"
    await me.tables.start(table_id, fill_with="easy")
    assert [table async for table in mine][-1].game_id


async def test_text_that_is_invalid_in_a_header_gets_an_ordinary_error(server):
    assert (await failure(server.sign_in("nøkkel\n").player())).reason == ErrorReason.TOKEN_INVALID
    error = await failure(server.game("blåbær\n").view())
    assert error.reason in (ErrorReason.GAME_NOT_FOUND, ErrorReason.INVALID_REQUEST)


async def test_a_closed_client_says_so(stack):
    async with Client(stack.target) as client:
        me = await client.sign_up("Åse")
    assert me.token not in repr(me)
    assert "closed" in (await failure(me.player())).message


async def test_tls_trusts_the_named_authority_only(host, tmp_path):
    authority = trustme.CA()
    certificate = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    certificate.private_key_pem.write_to_path(tmp_path / "key.pem")
    for file in tmp_path.glob("*.pem"):  # as Notepad saves them
        file.write_text(file.read_text(), "utf-8-sig", newline="\r\n")
    hosted = await host(tls_cert=tmp_path / "cert.pem", tls_key=tmp_path / "key.pem")
    async with Client(hosted.target, ca_file=tmp_path / "ca.pem") as trusting:
        assert (await trusting.sign_up("Åse")).token
    async with Client(hosted.target, tls=True) as wary:
        assert (await failure(wary.ping(within=0))).code is StatusCode.UNAVAILABLE
