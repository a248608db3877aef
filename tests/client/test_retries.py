"""The client through a proxy that loses answers, drops streams and freezes."""

import asyncio
import socket
import time
from contextlib import AsyncExitStack

import pytest
from grpc import StatusCode

from femhundre_client import Client, ErrorReason, FemhundreError, Patience, play_bot
from femhundre_engine import BOTS
from femhundre_services.operations.hosting.services import hosting
from femhundre_services.runtime.errors import ApiError
from tests.client.seating import against_a_bot, kinds_in_log, two_players
from tests.support.waiting import eventually

LOSSES = {
    "unavailable": StatusCode.UNAVAILABLE,
    "reset by a proxy": StatusCode.INTERNAL,
    "cancelled by the server": StatusCode.CANCELLED,
    "draining": ApiError(ErrorReason.DRAINING, "stopping"),
    "frozen": None,
}
each_loss = pytest.mark.parametrize("loss", LOSSES.values(), ids=LOSSES)


@each_loss
async def test_a_move_whose_answer_is_lost_is_made_once(proxied, proxy, retries, loss):
    game, _ = await two_players(proxied)
    proxy.spoil("MakeMoves", loss)
    made = await game.move("draw")
    assert retries
    assert len(made.view.hand) == 8
    assert (await kinds_in_log(game)).count("drew") == 1


@pytest.mark.parametrize("loss", [StatusCode.UNAVAILABLE, None], ids=["dropped", "frozen"])
async def test_a_move_whose_stream_fails_is_made_once_and_its_news_still_comes(proxied, proxy, loss):
    game, _ = await two_players(proxied)
    cursor = (await game.view()).cursor
    proxy.spoil("Play", loss, after=1)
    async with game.play(after=cursor) as seat:
        assert (await anext(seat)).caught_up
        version = await seat.move("draw")
        assert (await anext(seat)).update.cursor.version == version
    assert len(proxy.calls["Play"]) >= 2
    assert (await kinds_in_log(game)).count("drew") == 1


async def test_lost_answers_make_no_second_table_or_bot_and_lose_no_token(proxied, proxy):
    for method in ("CreatePlayer", "CreateTable", "AddBot", "ReplaceToken"):
        proxy.spoil(method, StatusCode.UNAVAILABLE)
    me = await proxied.sign_up("Åse")
    table = await me.tables.add_bot((await me.tables.create(seats=4)).table_id)
    assert [seat.HasField("occupant") for seat in table.seats] == [True, True, False, False]
    await me.replace_token()
    assert [mine.table_id async for mine in me.tables.list(mine=True)] == [table.table_id]


@pytest.mark.parametrize("reason", [ErrorReason.RATE_LIMITED, ErrorReason.OVERLOADED])
async def test_a_retry_delay_is_waited_out(proxied, proxy, retries, reason):
    proxy.spoil("CreatePlayer", ApiError(reason, "later", retry_after=0.3), after=None)
    began = time.monotonic()
    await proxied.sign_up("Åse")
    assert time.monotonic() - began >= 0.3
    assert retries[0].reason == reason


@pytest.mark.parametrize(
    "error",
    [
        ApiError(ErrorReason.RATE_LIMITED, "tomorrow", retry_after=3600),
        ApiError(ErrorReason.INTERNAL_ERROR, "a bug"),
    ],
    ids=["a delay beyond all patience", "a fault in the server"],
)
async def test_an_error_that_a_retry_cannot_fix_is_raised_at_once(proxied, proxy, retries, error):
    proxy.spoil("CreatePlayer", error, after=None)
    with pytest.raises(FemhundreError) as caught:
        await proxied.sign_up("Åse")
    assert (caught.value.reason, caught.value.code, caught.value.message) == (
        error.reason,
        error.code,
        error.message,
    )
    assert not retries


async def test_a_server_that_stays_away_gives_a_transient_error_once_patience_is_spent():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        async with Client(f"127.0.0.1:{deaf.getsockname()[1]}", patience=Patience(overall=0.3)) as client:
            with pytest.raises(FemhundreError) as caught:
                await client.sign_up("Åse")
    assert caught.value.code is StatusCode.UNAVAILABLE
    assert caught.value.transient


async def test_a_watch_gives_each_update_once_through_drops_and_silence(server, proxy):
    game = await against_a_bot(await server.sign_up("Åse"))
    await play_bot(game, BOTS["steady"])
    proxy.spoil("WatchGame", StatusCode.UNAVAILABLE, after=3)
    proxy.spoil("WatchGame", None, after=2)
    proxy.spoil("WatchGame", StatusCode.CANCELLED, after=0)
    async with Client(proxy.address, patience=Patience(silence=0.5)) as spectator:
        cursors = [news.update.cursor async for news in spectator.game(game.id).watch() if news.update]
    assert cursors == [update.cursor async for update in game.updates()]
    assert len(proxy.calls["WatchGame"]) >= 4


async def test_a_cursor_from_another_history_is_reported_and_the_watch_starts_over(server):
    game, _ = await two_players(server)
    cursor = (await game.view()).cursor
    cursor.marker = 2 if cursor.marker == 1 else 1
    watch = game.watch(after=cursor)
    assert (await anext(watch)).history_changed
    assert (await anext(watch)).update.events[0].HasField("game_started")
    await watch.aclose()


async def test_tables_tickets_and_scoreboards_resume(proxied, proxy):
    for method in ("WatchTable", "FindMatch", "WatchScoreboard"):
        proxy.spoil(method, StatusCode.UNAVAILABLE)
    aase, bjorn = await proxied.sign_up("Åse"), await proxied.sign_up("Bjørn")
    games = await asyncio.gather(aase.find_match(sizes=[2]), bjorn.find_match(sizes=[2]))
    assert games[0].id == games[1].id
    await games[1].resign()
    assert [board async for board in games[0].watch_scoreboard()][-1].ended

    table = await aase.tables.create(bots=["easy"], start=True)
    assert (await aase.tables.wait_for_game(table.table_id)).id == table.game_id
    assert not any(proxy.faults.values())


async def test_game_calls_name_their_game_for_the_proxy(proxied, proxy):
    game, _ = await two_players(proxied)
    await game.move("draw")
    async with game.play() as seat:
        await anext(seat)
    assert {proxy.calls[method][0]["femhundre-game"] for method in ("GetView", "MakeMoves", "Play")} == {
        game.id
    }


async def test_a_retry_after_a_stall_leaves_the_proxy_free_to_choose_another_replica(proxied, proxy):
    game, _ = await two_players(proxied)
    proxy.spoil("MakeMoves", None, after=None)
    await game.move("draw")
    assert ["femhundre-game" in headers for headers in proxy.calls["MakeMoves"][:2]] == [True, False]


async def test_leaving_a_watch_or_a_seat_closes_its_stream(proxied, proxy):
    game, _ = await two_players(proxied)
    async with game.play() as seat:
        await anext(seat)
    async for _ in game.watch():
        break
    await eventually(lambda: proxy.open_calls == 0)


async def test_bots_play_on_through_a_restart_of_the_server(settings):
    async with AsyncExitStack() as first:
        hosted = await first.enter_async_context(hosting(settings()))
        async with Client(hosted.target) as server:
            games = await two_players(server)
            playing = asyncio.create_task(play_bot(games[0], BOTS["steady"]))
            await eventually(lambda: _has_moved(games[0]))
            await first.aclose()
            other = asyncio.create_task(play_bot(games[1], BOTS["steady"]))
            async with hosting(settings(port=hosted.port)):
                views = await asyncio.gather(playing, other)
    assert views[0].ended.winners
    assert views[0].ended == views[1].ended


async def _has_moved(game):
    return (await game.view()).turns > 0


async def test_a_call_made_while_its_own_token_is_being_replaced_waits_for_the_new_one(
    proxied, proxy, retries
):
    me = await proxied.sign_up("Åse")
    proxy.spoil("ReplaceToken", ApiError(ErrorReason.OVERLOADED, "later", retry_after=0.3))
    replacing = asyncio.create_task(me.replace_token())
    await eventually(lambda: retries)
    assert (await me.player()).name == "Åse"
    assert await replacing == me.token
