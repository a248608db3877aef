"""The feed of ended games: once, in order, from a cursor, and only to those who may see them."""

import asyncio
import json
import sys
from contextlib import aclosing

import pytest

from femhundre.v1.account_pb2 import ROLE_ADMIN
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre.v1.setup_pb2 import ORIGIN_PRACTICE
from femhundre_client import Client, ErrorReason, FemhundreError
from femhundre_services.scoring.feed import logs as feed_logs
from femhundre_services.scoring.feed import reading as feed
from femhundre_services.store.redis.keys import stream_key
from femhundre_services.store.shared.players import Players, hash_token, new_token
from femhundre_services.store.shared.results import RESULTS_KEY
from tests.client.seating import run
from tests.scoring.club import caught_up, game, id_of
from tests.scoring.feed.games import end_game, end_games
from tests.support.callers import refused
from tests.support.games import add_player, store_ended_game
from tests.support.relay import Relay


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    monkeypatch.setattr(feed, "_RESULTS_PAGE", 3)


async def entries(client, after="", **options):
    return [entry async for entry in client.feed(after, follow=False, **options)]


async def ids(client, after=""):
    return [entry.game_id for entry in await entries(client, after)]


async def femhundre_feed(*arguments, **env):
    status, out, err = await run(sys.executable, "-m", "femhundre_services", "feed", *arguments, **env)
    return status, [json.loads(line) for line in out.splitlines()], err


async def test_every_cursor_resumes_with_the_next_game(store, server):
    assert await ids(server) == []
    ended = await end_games(store, 7)
    found = await entries(server)
    assert [entry.game_id for entry in found] == [entry.result.setup.game_id for entry in found] == ended
    assert not any(entry.commits for entry in found)
    for number, entry in enumerate(found, 1):
        assert await ids(server, entry.cursor) == ended[number:]


async def test_pages_give_the_same_entries_and_pass_private_games_without_naming_them(
    store, server, stack, connect, monkeypatch
):
    monkeypatch.setattr(feed, "_MOST_PAGES", 2)
    caller, first = await connect(stack), await end_games(store, 3)
    hidden = [await end_game(store, private=True) for _ in range(7)]
    last = await end_game(store)
    pages = [await caller.ListFeed(page_size=2, logs=True)]
    while not pages[-1].caught_up:
        pages.append(await caller.ListFeed(after=pages[-1].cursor, page_size=2, logs=True))
    assert [[entry.game_id for entry in page.entries] for page in pages] == [first[:2], first[2:], [last]]
    assert [entry for page in pages for entry in page.entries] == await entries(server, logs=True)
    assert not any(game_id in str(pages) for game_id in hidden)
    assert await ids(server, pages[1].cursor) == [last]
    with refused("HISTORY_CHANGED"):
        await caller.ListFeed(after=f"7-{pages[1].cursor[-32:]}")

    await end_game(store, private=True)
    assert (await caller.ListFeed(after=pages[-1].cursor)).cursor == pages[-1].cursor
    monkeypatch.setattr(feed, "_BYTES_PER_ANSWER", 1)
    assert [entry.game_id for entry in (await caller.ListFeed(logs=True)).entries] == first[:1]


async def test_it_says_once_that_it_has_caught_up_and_then_waits_with_heartbeats(store, replica):
    first = await end_game(store)
    stream = (await replica("scoring", heartbeat=0.05)).WatchFeed()
    assert (await stream.read()).entry.game_id == first
    assert (await stream.read()).caught_up
    assert (await stream.read()).ListFields() == []
    second = await end_game(store)
    while not (message := await stream.read()).HasField("entry"):
        assert not message.caught_up
    assert message.entry.game_id == second
    stream.cancel()


async def test_the_client_resumes_after_a_cut_with_no_gap_or_repeat(store, stack):
    ended = await end_games(store, 2)
    async with Relay(stack.target) as relay, Client(relay.target) as client, aclosing(client.feed()) as games:
        assert [(await anext(games)).game_id for _ in ended] == ended
        await relay.cut()
        later = await end_game(store)
        assert (await anext(games)).game_id == later


async def test_a_log_comes_whole(store, server):
    await store_ended_game(store, commits := game(3))
    (entry,) = await entries(server, logs=True)
    assert entry.commits[:] == commits


async def test_private_and_practice_games_go_only_to_their_players(store, server):
    (ase, ases_token), (ola, _), (_, strangers_token) = [await add_player(store) for _ in range(3)]
    hidden = [await end_game(store, [ase, ola], private=True) for _ in range(4)]
    hidden.append(await end_game(store, [ase, ola], origin=ORIGIN_PRACTICE))
    public = await end_game(store)
    assert await ids(server) == await ids(server.sign_in(strangers_token)) == [public]
    assert await ids(server.sign_in(ases_token)) == [*hidden, public]


@pytest.mark.parametrize("position", [1, 2])
async def test_a_cursor_from_another_history_is_refused_by_name(store, server, position):
    await end_game(store)
    with pytest.raises(FemhundreError) as caught:
        await entries(server, cursor := f"{position}-{'ab' * 16}")
    assert caught.value.reason == ErrorReason.HISTORY_CHANGED
    assert cursor in caught.value.message


@pytest.mark.parametrize("cursor", ["7", "0-" + "a" * 32, "æ", "9" * 30 + "-" + "a" * 32])
async def test_a_malformed_cursor_is_refused(replica, cursor):
    with refused("INVALID_REQUEST", "after"):
        await (await replica("scoring")).WatchFeed(after=cursor).read()


async def test_a_reader_who_is_waiting_hears_that_history_has_changed(store, server):
    await end_game(store)
    async with aclosing(server.feed()) as games:
        await anext(games)
        await store.call("DEL", RESULTS_KEY)
        await end_games(store, 2)
        with pytest.raises(FemhundreError, match="another history"):
            await anext(games)


async def test_damaged_games_are_named_and_the_feed_goes_on(store, server):
    broken, missing = await end_games(store, 2)
    await store.call("XADD", stream_key(broken, store.partitions), "9999-1", "c", b"\xff")
    await store.call("DEL", stream_key(missing, store.partitions))
    await store.call("XADD", RESULTS_KEY, "3-0", "r", b"\xff")
    sound = await end_game(store)
    found = await entries(server, logs=True)
    assert [(entry.game_id, entry.error, bool(entry.commits)) for entry in found] == [
        (broken, "The game's stored log is damaged", False),
        (missing, "The game's stored log is missing", False),
        ("", "The game's stored result is damaged", False),
        (sound, "", True),
    ]
    assert await ids(server, found[2].cursor) == [sound]


@pytest.mark.slow
async def test_the_server_reads_no_further_for_a_reader_who_has_stopped(
    store, stack, server, connect, monkeypatch
):
    for _ in range(30):
        await store_ended_game(store, game(4, target=500))
    sent, watch = [], feed.FeedReader.watch

    async def counted(*arguments, **options):
        sent.append(0)
        reader = len(sent) - 1
        async with aclosing(watch(*arguments, **options)) as messages:
            async for message in messages:
                sent[reader] += 1
                yield message

    monkeypatch.setattr(feed.FeedReader, "watch", counted)
    stalled = (await connect(stack, ("grpc.http2.bdp_probe", 0))).WatchFeed(logs=True)
    await stalled.read()
    assert len(await entries(server, logs=True)) == 30
    assert sent[0] < 20
    assert all([(await stalled.read()).entry.commits for _ in range(29)])
    stalled.cancel()


@pytest.mark.slow
async def test_the_command_prints_public_games_from_a_server_and_all_from_the_store(store, stack, redis_url):
    await store_ended_game(store, commits := game())
    private = await end_game(store, private=True)
    (_, public, _), (_, everything, _) = await asyncio.gather(
        femhundre_feed("--server", stack.target, "--logs", FEMHUNDRE_REDIS=redis_url),
        femhundre_feed("--redis", redis_url),
    )
    assert [line["game_id"] for line in public] == [id_of(commits)]
    assert sum(len(commit["events"]) for commit in public[0]["commits"]) == commits[-1].version
    assert [line["game_id"] for line in everything] == [id_of(commits), private]
    assert everything[0] == {key: public[0][key] for key in ("cursor", "game_id", "result")}


@pytest.mark.slow
async def test_the_command_refuses_a_cursor_from_another_history(stack, redis_url):
    sources = ("--server", stack.target), ("--redis", redis_url)
    runs = [femhundre_feed(*source, "--after", f"1-{'ab' * 16}") for source in sources]
    for status, lines, err in await asyncio.gather(*runs):
        assert (status, lines, err.count("\n")) == (1, [], 1)
        assert "HISTORY_CHANGED" in err


async def test_an_admin_gets_private_games_in_the_feed_and_the_listing(store, server):
    admin = PlayerRecord(
        player_id="a" * 32, name="Åse", token_hash=hash_token(token := new_token()), revision=1
    )
    admin.account.role = ROLE_ADMIN
    await Players(store).save(admin, None)
    private = await end_game(store, private=True)
    await caught_up(store)
    assert await ids(server.sign_in(token)) == [private]
    assert [found.setup.game_id async for found in server.sign_in(token).games()] == [private]


async def test_a_log_too_long_for_one_message_is_named_and_passed(store, server, monkeypatch):
    monkeypatch.setattr(feed_logs, "_LARGEST_LOG", 2000)
    await store_ended_game(store, game())
    await end_game(store)
    long, short = await entries(server, logs=True)
    assert ("too long" in long.error, len(long.commits), len(short.commits)) == (True, 0, 2)
