"""The rows of games with real cards, in both kinds of archive."""

import math

from femhundre.v1.pad_pb2 import RemovePadNameRequest
from femhundre_log.pad.decider import SERVER, decide
from femhundre_services.operations.in_process import operator_client
from femhundre_services.store.archive.schema import PAD_RESULTS, PAD_SEATS
from femhundre_services.store.event_logs.moving import move_idle
from femhundre_services.store.shared.pad_results import PLAYERS_KEY
from femhundre_services.store.shared.pads import PadLogs
from tests.scoring.pad.stored import store_pad, wins_of
from tests.support import operating
from tests.support.archiving import on_both, sql
from tests.support.waiting import eventually


@on_both
async def test_a_check_finds_wrong_rows_and_a_rebuild_mends_them(store):
    kari = await store_pad(store, 500, 0)
    operator = operator_client(operating.process_on(store))
    season = await operator.admin.create_season("All", "2000-01-01", "2200-01-01", real_cards=True)
    for damage in (
        lambda: sql(store, PAD_SEATS.update().values(won=False)),
        lambda: sql(store, PAD_RESULTS.update().values(pad_id="c" * 32, confirmed=True, version=99)),
        lambda: sql(store, PAD_RESULTS.update().values(confirmed=True, version=99)),
        lambda: store.call("DEL", PLAYERS_KEY),
        lambda: store.call("HSET", PLAYERS_KEY, kari, b"\xff"),
    ):
        await damage()
        kinds = {problem.kind for problem in (await operating.check(store)).differences.first}
        assert kinds & {"pad", "player"} == kinds != set()
        await operating.rebuild(store)
        assert not (await operating.check(store)).differences
        assert await wins_of(store, kari) == 1
    assert [len([game async for game in operator.games(player_id=each)]) for each in ("", kari)] == [1, 1]
    assert not [line async for line in operator.season_standings(season.season_id)]


async def test_neither_an_older_redis_nor_an_older_archive_hides_a_result_for_good(store, host):
    kari = await store_pad(store, 500, 0)
    await store.call("DEL", PLAYERS_KEY)
    await host("scoring")
    assert await wins_of(store, kari) == 1
    pads = PadLogs(store)
    (pad_id,) = await pads.all_ids()
    await pads.change(pad_id, lambda pad: decide(pad, SERVER, RemovePadNameRequest(seat=1)))
    await eventually(lambda: is_settled(pads))
    for table in (PAD_RESULTS, PAD_SEATS):
        await sql(store, table.delete())
    await move_idle(pads, math.inf)
    assert await wins_of(store, kari) == 1


async def is_settled(pads):
    return not await pads.store.call("EXISTS", pads.keys.due)
