"""The activity of all games: once, in order, from one cursor, and only to those who may see them."""

import asyncio
import json
import shutil
from contextlib import aclosing

import pytest
from grpc import StatusCode

from femhundre.v1.activity_pb2 import ActivityKind
from femhundre.v1.event_pb2 import GAME_END_TARGET_REACHED
from femhundre_client import Client, blocking
from femhundre_services.gateway import serving
from femhundre_services.runtime.settings import Settings
from femhundre_services.scoring.activity import reading
from femhundre_services.scoring.activity.cursors import CURSOR_KEY
from femhundre_services.store.redis.keys import ACTIVITY, partition_key, partition_of, stream_key
from tests.client.proxy import proxying
from tests.client.seating import FEMHUNDRE, run, running
from tests.support.callers import refused
from tests.support.games import GameBuilder, store_game
from tests.support.operating import read_token

KINDS = ("game_started", "turn_began", "round_ended", "game_ended")


async def add_game(store, moves=0, **setup):
    built = GameBuilder(rules={"target": 50}, **setup).play(moves)
    await store_game(store, built.commits, with_activity=True)
    return built


def kind_of(entry):
    return ActivityKind.Name(entry.kind).removeprefix("ACTIVITY_KIND_").lower()


def in_log(commits):
    """The kind, the version and the seat of each entry that a log calls for."""
    return [
        (kind, commit.version, event.turn_began.seat)
        for commit in commits
        for event in commit.events
        if (kind := event.WhichOneof("kind")) in KINDS
    ]


def of_game(entries, game_id):
    return [(kind_of(entry), entry.version, entry.seat) for entry in entries if entry.game_id == game_id]


async def entries(client, after="", **options):
    return [entry async for entry in client.activity(after, follow=False, **options)]


async def drop_oldest(store, game_id):
    key = partition_key(partition_of(game_id, store.partitions), ACTIVITY)
    await store.call("XTRIM", key, "MAXLEN", 1)


async def test_stream_and_pages_give_each_games_entries_once_and_in_order(store, server, stack, connect):
    ended, live = await add_game(store, None), await add_game(store, 30, seats=3, turn_seconds=600)
    found, caller = await entries(server), await connect(stack)
    assert len(found) == len(in_log(ended.commits + live.commits))
    for built in ended, live:
        assert of_game(found, built.id) == in_log(built.commits)
    *_, scored, last = (entry for entry in found if entry.game_id == ended.id)
    state = ended.game.state
    assert (last.end_reason, tuple(last.winners)) == (GAME_END_TARGET_REACHED, tuple(state.ended.winners))
    assert (scored.round, tuple(scored.totals)) == (len(state.history), tuple(state.totals))
    assert (found[-1].setup, found[-1].deadline) == (live.game.setup, live.game.deadline)

    for number in 0, len(found) // 2, len(found) - 1:
        assert await entries(server, found[number].cursor) == found[number + 1 :]
    pages = [await caller.ListActivity(page_size=7)]
    while not pages[-1].caught_up:
        pages.append(await caller.ListActivity(after=pages[-1].cursor, page_size=7))
    assert [entry for page in pages for entry in page.entries] == found
    assert {len(page.entries) for page in pages[:-1]} == {7}

    def with_blocking_client():
        with blocking.Client(stack.target) as client:
            return list(client.activity(follow=False))

    assert await asyncio.to_thread(with_blocking_client) == found


@pytest.mark.slow
async def test_a_follower_on_another_replica_hears_of_play_through_a_broken_stream(
    store, host, stack, server
):
    await add_game(store)
    me = await server.sign_up("Åse")
    async with proxying((await host("scoring")).target) as proxy, Client(proxy.address) as client:
        proxy.spoil("WatchActivity", StatusCode.UNAVAILABLE, after=2)
        async with aclosing(client.activity("now", checkpoints=True)) as following:
            assert not (await anext(following)).game_id
            game = me.game((await me.tables.create(bots=["easy"], start=True)).game_id)
            found = [await anext(following)]
            await game.resign()
            while kind_of(found[-1]) != "game_ended":
                found += [entry] if (entry := await anext(following)).game_id else []
    assert of_game(found, game.id) == in_log(await stack.process.logs.read(game.id))
    assert {entry.game_id for entry in found} == {game.id}
    assert len(proxy.calls["WatchActivity"]) == 2


async def test_a_cursor_passes_private_games_and_tells_nothing_of_them(store, replica, monkeypatch):
    stranger = await replica("scoring", heartbeat=0.05)
    old, same = [(await stranger.ListActivity()).cursor for _ in range(2)]
    stream = stranger.WatchActivity(after=old)
    assert (await stream.read()).caught_up
    hidden = await add_game(store, 20, private=True)
    page = await stranger.ListActivity(after=old)
    assert (len(page.entries), page.caught_up) == (0, True)
    # It would change in any case, and is as long as before.
    assert (old != same, len(page.cursor)) == (True, len(old))
    reader = stranger.with_token(await read_token(store))
    assert all(entry.private for entry in (await reader.ListActivity(after=old)).entries)
    while (await reader.ListActivity(after=(heartbeat := await stream.read()).cursor)).entries:
        assert not heartbeat.entries
    stream.cancel()

    with monkeypatch.context() as patch:
        patch.setattr(reading, "_MOST_READS", 1), patch.setattr(reading, "_READ_AT_ONCE", 2)
        short = await stranger.ListActivity(after=old)
    assert (len(short.entries), short.caught_up) == (0, False)
    assert (
        of_game((await reader.ListActivity(after=short.cursor)).entries, hidden.id)
        == in_log(hidden.commits)[2:]
    )

    await drop_oldest(store, hidden.id)
    public = await add_game(store)
    for cursor in page.cursor, heartbeat.cursor:
        assert of_game((await stranger.ListActivity(after=cursor)).entries, public.id) == in_log(
            public.commits
        )


async def test_a_game_whose_log_is_lost_is_shown_only_to_those_who_see_all(store, server):
    built = await add_game(store, private=True)
    await store.call("DEL", stream_key(built.id, store.partitions))
    assert await entries(server) == []
    found = await entries(server.sign_in(await read_token(store)))
    assert [(entry.HasField("setup"), entry.private) for entry in found] == [(False, True)] * 2


async def test_a_cursor_that_cannot_go_on_is_told_so_and_now_starts_afresh(store, replica):
    caller, built = await replica("game", "scoring"), await add_game(store, 10)
    first = (await caller.ListActivity()).entries[0].cursor
    await drop_oldest(store, built.id)
    for call in caller.ListActivity, lambda **fields: caller.WatchActivity(**fields).read():
        with refused("HISTORY_CHANGED", '"now"'):
            await call(after=first)
        for text in "yesterday", first[:20], "å" * 40, "a" * 6000:
            with refused("INVALID_REQUEST", "whole cursor"):
                await call(after=text)
    with refused("INVALID_REQUEST", "page_size"):
        await caller.ListActivity(page_size=201)
    assert len((await caller.ListActivity()).entries) == 1

    now = await caller.ListActivity(after="now")
    assert [game.setup.game_id for game in (await caller.ListGames(live=True)).games] == [built.id]
    later = await add_game(store)
    assert [entry.game_id for entry in (await caller.ListActivity(after=now.cursor)).entries] == [
        later.id
    ] * 2
    await store.call("DEL", CURSOR_KEY)  # As a restore does.
    with refused("HISTORY_CHANGED"):
        await caller.ListActivity(after=now.cursor)


@pytest.mark.slow
async def test_the_command_prints_a_line_for_each_entry(store, host, femhundre):
    async def lines(*options):
        return list(map(json.loads, (await femhundre("activity", *options)).stdout.splitlines()))

    public, private = await add_game(store, None), await add_game(store, private=True)
    server, token = ("--server", (await host("scoring")).target), ("--token", await read_token(store))
    everything = await lines(*server, *token)
    assert everything == await lines()
    assert [(line["game_id"], line["kind"]) for line in everything] == [
        (built.id, kind) for built in (public, private) for kind, *_ in in_log(built.commits)
    ]
    assert await lines(*server) == everything[:-2]
    assert await lines(*server, *token, "--after", f'"{everything[-4]["cursor"]}"') == everything[-3:]
    (checkpoint,) = await lines(*server, "--after", "now", "--checkpoints")
    assert await lines("--after", checkpoint["cursor"]) == []
    await drop_oldest(store, public.id)
    for place in server, ():
        lost = await femhundre("activity", *place, "--after", everything[0]["cursor"], status=1)
        assert lost.failure.startswith("HISTORY_CHANGED: The cursor is too old")


@pytest.mark.slow
async def test_the_command_follows_and_curl_pages_in_a_closed_club(store, host):
    stack, token, first = await host(access="members"), await read_token(store), await add_game(store)
    environment = {"FEMHUNDRE_SERVER": stack.target, "FEMHUNDRE_TOKEN": token}
    async with running(*FEMHUNDRE, "activity", "--follow", **environment) as command:
        lines = [json.loads(await command.stdout.readline()) for _ in range(2)]
        second = await add_game(store, private=True)
        lines += [json.loads(await command.stdout.readline()) for _ in range(2)]
    assert [line["game_id"] for line in lines] == [first.id] * 2 + [second.id] * 2

    if not shutil.which("curl"):
        pytest.skip("no curl on PATH")
    async with serving(Settings(web_port=0), stack.target, stack.methods) as port:

        async def curl(method, request):
            url = f"http://127.0.0.1:{port}/femhundre.v1.ScoringService/{method}"
            header = f"authorization: Bearer {token}"
            _, out, _ = await run(
                "curl", "-s", "--noproxy", "*", url, "-H", header, "--json", json.dumps(request)
            )
            return json.loads(out)

        page = await curl("ListActivity", {"after": lines[1]["cursor"], "pageSize": 100})
        assert [entry["cursor"] for entry in page["entries"]] == [line["cursor"] for line in lines[2:]]
        assert page["caughtUp"]
        assert await curl("ListFeed", {}) == {"entries": [], "cursor": "", "caughtUp": True}
