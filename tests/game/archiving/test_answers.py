"""Nobody can tell that a game has moved."""

import json

from femhundre.v1.setup_pb2 import Rules
from femhundre.v1.view_pb2 import Cursor
from femhundre_log.table.result import result_of
from femhundre_services.runtime.projector import projection_lag
from femhundre_services.store.shared.results import ResultLog
from tests.support.archiving import count_archived, ended_games, is_in_redis, move_all, on_both
from tests.support.callers import refusal, refused, rest_of
from tests.support.operating import process_on
from tests.support.waiting import eventually

_ALL = ("game", "scoring", "lobby")
_SHORT = Rules(target=50)


async def scored(store):
    async def caught_up():
        return not await projection_lag(process_on(store))

    await eventually(caught_up)


async def answers(table, stub, first_move):
    game = await table.stored()
    player = table.player(stub, 0)
    page = await table.act(stub, "ListEvents", None, page_size=5)
    middle = page.updates[-1].cursor
    watches = [await rest_of(table.watch(stub, 1, **cursor)) for cursor in ({}, {"after": middle})]
    return {
        "views": [await table.view(stub, 0, version=version) for version in range(1, game.version + 1, 3)],
        "revealed": await table.view(stub, reveal=True),
        "events": [page, await table.act(stub, "ListEvents", None, page_token=page.next_page_token)],
        "watches": [[message.update for message in watch if message.HasField("update")] for watch in watches],
        "log": await rest_of(table.act(stub, "DownloadLog", None)),
        "scoreboard": await table.act(stub, "GetScoreboard", None),
        "scoreboards": await rest_of(table.act(stub, "WatchScoreboard", None)),
        "history": await player.ListPlayerGames(player_id=game.setup.seats[0].player_id),
        "listing": await player.ListGames(),
        "repeated": await first_move(stub),
        "rematch": (await table.act(stub, "Rematch", 0)).table.table_id,
        "refusals": [
            await refusal(table.move(stub, 0, "draw")),
            await refusal(table.view(stub, version=game.version + 1)),
            await refusal(table.act(stub, "ListEvents", None, after=Cursor(version=2, marker=7))),
        ],
    }


@on_both
async def test_every_call_is_answered_the_same(store, deal, replica):
    table, first = await deal(2, rules=_SHORT), await replica(*_ALL)
    turn = await table.turn()

    def first_move(stub):
        return table.move(stub, turn, "draw", request_id="first", include_view=True)

    await first_move(first)
    await table.play(first)
    await eventually(ResultLog(store).count)
    await scored(store)
    before = await answers(table, first, first_move)
    assert await move_all(store) == {table.game_id: None}
    for stub in (first, await replica(*_ALL)):  # with the game in its cache, and without
        assert await answers(table, stub, first_move) == before


async def test_every_command_prints_the_same(store, femhundre, tmp_path):
    game_id, _ = await ended_games(store, 2)
    commands = [["export", game_id], ["export", "--all"], ["games"], ["replay", game_id], ["feed", "--logs"]]
    before = [await femhundre(*command) for command in commands]
    await femhundre("rebuild")
    assert json.loads(await femhundre("archive", "--json")) == {"moved": 2, "unreadable": 0}
    assert [await femhundre(*command) for command in commands] == before
    (backup := tmp_path / "backup.jsonl").write_text(before[1])
    assert "Games: 0 loaded, 2 already there" in await femhundre("import", backup)
    assert not await is_in_redis(store, game_id)
    assert "already ended" in await femhundre("abandon", game_id, status=1)
    for command in (["rebuild", "--check"], ["rebuild"], ["rebuild", "--check"]):
        await femhundre(*command)
    assert "Moved 0 games" in await femhundre("archive")


async def test_a_game_moves_when_its_time_has_come_and_no_sooner(store, deal, replica):
    old = await deal(2, then=lambda game: game.abandon())
    result = result_of(await old.stored())
    result.end_time.seconds -= 601
    await ResultLog(store).add(result)
    recent, live = await deal(2, then=lambda game: game.abandon()), await deal(2)
    await ResultLog(store).add(result_of(await recent.stored()))
    stub = await replica(archive_after=600)
    await eventually(lambda: count_archived(store))
    assert [await is_in_redis(store, table.game_id) for table in (old, recent, live)] == [False, True, True]
    assert (await old.view(stub)).HasField("ended")
    with refused("GAME_NOT_FOUND"):
        await stub.GetView(game_id="0" * 32)
