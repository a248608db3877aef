"""The promise Bounded: history leaves Redis, and every answer, cursor and rating stays the same."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from femhundre.v1.audit_pb2 import ACT_RENAME, AuditEntry
from femhundre.v1.log_pb2 import Match
from femhundre_client import Client
from femhundre_log.table.result import result_of
from femhundre_services.game.archiving.due_games import DueGames
from femhundre_services.game.outside import outside_context
from femhundre_services.game.play.creation import create_game
from femhundre_services.runtime.acts import audited
from femhundre_services.runtime.serving.receipts import Receipt
from femhundre_services.scoring.ratings.tallies import Tallies
from femhundre_services.store.archive.schema import RESULTS
from femhundre_services.store.errors import ArchiveUnavailable
from femhundre_services.store.projections.consumer import Consumer
from femhundre_services.store.shared import matches
from femhundre_services.store.shared.audit_log import AuditLog
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.results import ResultLog
from femhundre_services.store.transaction import Transaction
from tests.scoring.club import caught_up, game, members, season
from tests.support import operating
from tests.support.archiving import count_archived, ended_games, move_all, on_both, sql
from tests.support.games import GameBuilder, add_player, player_records, store_ended_game
from tests.support.operating import process_on
from tests.support.waiting import eventually


async def listed(items):
    return [item async for item in items]


async def sizes(store):
    """By key, how many entries Redis holds."""
    count = {b"stream": "XLEN", b"zset": "ZCARD", b"hash": "HLEN", b"set": "SCARD", b"string": "EXISTS"}
    keys = [key for key in await store.call("KEYS", "fh:*") if b"{p" not in key or b"{players}" in key]
    return {key.decode(): await store.call(count[await store.call("TYPE", key)], key) for key in keys}


@pytest.mark.slow
@on_both
async def test_every_answer_is_the_same_once_history_has_left_redis(store, stack, femhundre):
    players, today = await members(store, 3), datetime.now(UTC).date()
    organiser, token = await add_player(store)
    await operating.set_role(store, organiser.player_id)
    await ResultLog(store).mark_unrated((alone := GameBuilder(players, rules={"target": 50}).play()).id)
    await store_ended_game(store, alone.commits)
    for seats in (players, players[:2]):
        await ended_games(store, 2, seats, rated=True)
    async with Client(stack.target, token=token) as client:
        admin, player_id = client.admin, players[0].player_id
        days = {"first_day": today - timedelta(1), "last_day": today + timedelta(1)}
        first = await admin.create_season("Now", **days)
        for name in ("Kari", "Kari N", "Kari Nordmann"):
            await admin.rename(player_id, name)

        async def answers():
            await caught_up(store)
            feed = await listed(client.feed(follow=False))
            return {
                "feed": [feed, await listed(client.feed(after=feed[2].cursor, logs=True, follow=False))],
                "listing": [await listed(client.games(page_size=2, **only)) for only in ({}, {"seats": 3})],
                "history": await listed(client.ended_games(player_id, page_size=2)),
                "ratings": [await listed(client.leaderboard()), await client.stats(player_id)],
                "season": await listed(client.season_standings(first.season_id)),
                "audit": await listed(admin.audit_log(page_size=2)),
                "download": json.loads(await admin.download(player_id)),
                "backup": await femhundre("export", "--all"),
            }

        before = await answers()
        assert len(before["audit"]) == len(before["download"]["records"]) == 4
        await femhundre("archive")
        held = await sizes(store)
        assert not any(held.get(f"fh:{key}") for key in ("{results}:log", "{players}:log", "{audit}:entries"))
        assert await answers() == before
        for command in (["rebuild", "--check"], ["rebuild"]):
            await femhundre(*command)
        assert await answers() == before
        later = await admin.create_season("Counted from the archive", **days)
        assert await listed(client.season_standings(later.season_id)) == before["season"]


async def test_more_games_leave_nothing_more_in_redis(store, host):
    players, held = await members(store, 3), []
    await host("game", "scoring", archive_after=0)
    for count in (6, 12):
        await season(store, players, 6)

        async def have_moved(count=count):
            return await count_archived(store) == count

        await eventually(have_moved)
        await caught_up(store)
        held.append({key: size for key, size in (await sizes(store)).items() if "{results}" in key})
        left = {key.decode().partition("}:")[2] for key in await store.call("KEYS", "fh:{p[0-9]*")}
        assert left <= {"feed:last", "evictions", "sheets"}
        assert {await store.call("HLEN", key) for key in await store.call("KEYS", "*:sheets")} <= {1}
    assert held[0] == held[1]


@on_both
async def test_a_late_report_of_an_archived_game_adds_no_result(store):
    ended = await store_ended_game(store, game())
    await move_all(store)
    assert not await ResultLog(store).add(result_of(ended))
    assert await ResultLog(store).count() == 1


@pytest.mark.parametrize("looks_first", [False, True])
async def test_a_late_match_does_not_create_an_archived_game_anew(store, monkeypatch, looks_first):
    built = GameBuilder().abandon()
    matches.add_match(
        writing := Transaction(store, matches.MATCHES_KEY), Match(setup=built.game.setup), store.partitions
    )
    await writing.commit()
    ((position, match),) = await listed(matches.pending_matches(store))
    await store_ended_game(store, built.commits)
    context = outside_context(process_on(store))
    append = context.logs.append

    async def freeze_before_appending(first):
        await move_all(store)
        return await append(first)

    if looks_first:
        monkeypatch.setattr(context.logs, "append", freeze_before_appending)
    else:
        await move_all(store)
    await create_game(store, position, match, context)
    assert await count_archived(store) == 1
    assert await GameLogs(store).read(built.id) == built.commits


async def test_an_admins_request_is_recognised_after_its_entry_has_moved(store, femhundre):
    process, receipt, done = process_on(store), Receipt(), []

    async def act():
        done.append(True)
        return True

    for _ in range(2):
        assert await audited(process, receipt, AuditEntry(act=ACT_RENAME), act)
        await femhundre("archive")
    assert len(done) == len(await listed(AuditLog(store).entries())) == 1


async def test_a_replica_that_has_missed_a_ban_reads_it_from_the_archive(store, femhundre):
    (player,), process = await members(store, 1), process_on(store)
    position = await process.players.log.last_position()
    await operating.ban(store, player.player_id)
    await femhundre("archive")
    assert len(await process.players.log.page(position, 10)) == 1
    assert [record.account.HasField("ban") async for record in player_records(store)] == [False, True]


async def test_the_game_replicas_share_the_archiving(store, host):
    replicas = [(await host("game")).process for _ in range(2)]
    for process in replicas:
        await process.replicas.check_in()
    game_ids = [f"{number:08x}".ljust(32, "0") for number in range(store.partitions)]
    first, second = (set(filter(process.one(DueGames).is_ours, game_ids)) for process in replicas)
    assert (len(first), first ^ second) == (len(second), set(game_ids))


async def test_a_redis_that_is_emptied_under_a_replica_overwrites_no_history(store):
    await ended_games(store, 2)
    await move_all(store)
    before = await sql(store, RESULTS.select())
    await store.call("FLUSHALL")
    await ended_games(store, 1)
    with pytest.raises(ArchiveUnavailable, match="another store"):
        await move_all(store)
    assert await sql(store, RESULTS.select()) == before


@on_both
async def test_a_result_that_is_damaged_in_the_archive_is_made_again(store, femhundre):
    first, second = await ended_games(store, 2)
    await femhundre("archive")
    await sql(store, RESULTS.update().where(RESULTS.c.position == 1).values(value=b"\xff"))
    await femhundre("rebuild", status=1)
    assert (await femhundre("export", "--all")).count('{"result"') == 2
    await femhundre("set-aside", "--result", 1)
    await femhundre("archive")
    assert [result.setup.game_id for _, result in await ResultLog(store).page(0, 9)] == [second, first]
    await femhundre("rebuild", "--check")
    assert json.loads(await femhundre("status", "--json", status=1))["damage"] == []


async def test_scoring_waits_for_results_that_an_older_archive_lacks(store):
    await ended_games(store, 3)
    await move_all(store)
    await sql(store, RESULTS.delete().where(RESULTS.c.position == 2))
    with pytest.raises(ArchiveUnavailable, match="yet to be counted"):
        await Consumer(Tallies(store)).catch_up()
