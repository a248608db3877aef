"""What the archive promises, on SQLite and on PostgreSQL alike."""

import asyncio
from functools import partial

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import exc, select, text

from femhundre_log import LogError
from femhundre_log.table.game import fold
from femhundre_log.table.result import result_of
from femhundre_services.store.archive import log_rows
from femhundre_services.store.archive.binding import check_archive
from femhundre_services.store.archive.connection import Archive
from femhundre_services.store.archive.database import make_engine, parsed_url, writing
from femhundre_services.store.archive.migrating import run_migrations
from femhundre_services.store.archive.schema import GAMES, LOGS, METADATA, REVISION, SEATS
from femhundre_services.store.errors import ArchiveUnavailable, OperatorError
from femhundre_services.store.opening import open_store
from femhundre_services.store.redis.keys import stream_key
from femhundre_services.store.shared.games import GameLogs, Head
from femhundre_services.store.shared.indexes import evict
from tests.support.archiving import count_archived, ended_games, is_in_redis, move_all, on_both, sql
from tests.support.games import GameBuilder

pytestmark = on_both


async def test_the_migrations_give_the_declared_tables(store):
    def migrate_from_nothing(connection):
        with writing(connection):
            for table in (*METADATA.tables, "alembic_version"):
                connection.exec_driver_sql(f"DROP TABLE {table}")
            run_migrations(connection)

    def differences(connection):
        return compare_metadata(MigrationContext.configure(connection), METADATA)

    await store.archive.run(migrate_from_nothing, 60)
    assert await store.archive.run(differences, 60) == []
    assert await sql(store, text("SELECT version_num FROM alembic_version")) == [(REVISION,)]


async def test_those_who_open_a_new_archive_at_once_agree_on_its_id(archive_url):
    archives = [Archive(archive_url) for _ in range(4)]
    assert len(set(await asyncio.gather(*(archive.open() for archive in archives)))) == 1
    for archive in archives:
        archive.close()


async def test_one_who_opens_a_new_archive_waits_for_another_who_is_writing_to_it(archive_url):
    engine, archive = make_engine(parsed_url(archive_url)), Archive(archive_url)
    with engine.connect() as other, writing(other):
        opening = asyncio.create_task(archive.open())
        await asyncio.wait([opening], timeout=0.3)
        assert not opening.done()
    assert await opening
    archive.close()
    engine.dispose()


async def test_every_read_gives_the_same_after_a_move(store):
    ((game_id, commits),) = (await ended_games(store, 1)).items()
    logs, last = GameLogs(store), commits[-1].version
    heads = [Head(), *map(Head.of, commits), Head(3, 7), Head(last, 7), Head(last + 5, 7)]

    async def everything():
        return [
            await logs.read(game_id),
            await logs.exists(game_id),
            await logs.packed([game_id]),
            [await logs.page(game_id, version, 3) for version in range(last + 3)],
            [await logs.follow(game_id, head) for head in heads],
            [await logs.read_joined(game_id, head, until) for head in heads[::5] for until in (None, 1, 20)],
        ]

    before = await everything()
    assert await move_all(store) == {game_id: None}
    assert not await is_in_redis(store, game_id)
    assert await everything() == before


async def test_a_game_has_a_row_and_each_seat_one(store):
    games = await ended_games(store, 2, seats=3)
    await move_all(store)
    assert await sql(store, select(GAMES.c.position, GAMES.c.game_id).order_by("position")) == [
        *enumerate(games, 1)
    ]
    for game_id, commits in games.items():
        result = result_of(fold(commits))
        seats = (
            select(SEATS.c.player_id, SEATS.c.total).where(SEATS.c.game_id == game_id).order_by(SEATS.c.seat)
        )
        assert await sql(store, seats) == [
            (who.player_id, seat.total) for who, seat in zip(result.setup.seats, result.seats, strict=True)
        ]


async def test_archivers_that_work_at_once_move_each_game_once(store):
    games = await ended_games(store, 5)
    outcomes = await asyncio.gather(*(move_all(store) for _ in range(3)))
    assert sorted(item for moved in outcomes for item in moved.items()) == sorted(
        dict.fromkeys(games).items()
    )
    assert await count_archived(store) == len(await sql(store, select(LOGS.c.game_id))) == 5


async def test_a_write_that_fails_stores_nothing_and_frees_the_lock(store):
    built = GameBuilder().abandon()
    logs = {built.id: [commit.SerializeToString() for commit in built.commits]}
    with pytest.raises(ArchiveUnavailable) as failure:
        await store.archive.run(partial(log_rows.put_logs, logs=logs, unrated=[built.id, built.id]))
    assert isinstance(failure.value.__cause__, exc.IntegrityError)
    assert not await store.archive.holds_history()
    await store.archive.run(partial(log_rows.put_logs, logs=logs))
    assert await store.archive.holds_history()


async def test_a_stream_with_another_head_is_not_deleted(store):
    (game_id,) = await ended_games(store, 1)
    assert not await evict(store, game_id, "1-1")
    assert await is_in_redis(store, game_id)


async def test_a_damaged_game_stays_and_holds_up_no_other(store):
    damaged, sound = await ended_games(store, 2)
    await store.call("XADD", stream_key(damaged, store.partitions), "9999-1", "c", b"\xff")
    outcomes = await move_all(store)
    assert isinstance(outcomes[damaged], LogError)
    assert outcomes[sound] is None
    assert await is_in_redis(store, damaged)


async def test_a_damaged_or_lost_row_is_an_error_and_not_an_unknown_game(store):
    damaged, lost = await ended_games(store, 2)
    await move_all(store)
    await sql(store, LOGS.update().where(LOGS.c.game_id == damaged).values(commits=b"rubbish"))
    await sql(store, LOGS.delete().where(LOGS.c.game_id == lost))
    for game_id, cause in ((damaged, "is damaged"), (lost, "is missing")):
        with pytest.raises(LogError, match=cause):
            await GameLogs(store).read(game_id)


async def test_a_store_that_has_moved_games_needs_its_own_archive(store, redis_url, tmp_path):
    await ended_games(store, 1)
    await move_all(store)
    await (other := Archive(f"sqlite:///{tmp_path}/other")).open()
    other.close()
    wrong = {
        f"sqlite:///{tmp_path}/other": "another one",
        f"sqlite:///{tmp_path}/x": "not exist",
    }
    for url, cause in wrong.items():
        with pytest.raises(OperatorError, match=f"{cause}.*--archive"):
            async with open_store(redis_url, archive=url):
                pass
    assert not (tmp_path / "x").exists()


async def test_an_archive_with_another_stores_games_is_refused(store):
    await ended_games(store, 1)
    await move_all(store)
    await store.call("FLUSHALL")
    (game_id,) = await ended_games(store, 1)
    for attempt in (partial(check_archive, store), partial(move_all, store)):
        with pytest.raises((OperatorError, ArchiveUnavailable), match="games of another store"):
            await attempt()
    assert await is_in_redis(store, game_id)


async def test_an_archive_of_a_newer_program_is_refused(store, archive_url):
    await sql(store, text("UPDATE alembic_version SET version_num = 'future'"))
    with pytest.raises(OperatorError, match="upgrade femhundre"):
        await (archive := Archive(archive_url)).open()
    archive.close()
