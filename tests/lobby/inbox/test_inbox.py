"""The promise Told. Åse is at the replica that has the games, and Bjørn at another."""

import pytest

from femhundre.v1.activity_records_pb2 import ActivityRecord
from femhundre.v1.event_pb2 import GAME_END_OPERATOR
from femhundre.v1.inbox_pb2 import NOTICE_KIND_GAME_ENDED
from femhundre.v1.result_pb2 import GameResult
from femhundre.v1.setup_pb2 import BOT_LEVEL_EASY, ORIGIN_MATCH, Occupant
from femhundre_services.lobby.inbox.standing import Standing
from femhundre_services.lobby.tables.records import TableRecords
from femhundre_services.store.redis.keys import ACTIVITY, partition_key, partition_of, stream_key
from femhundre_services.store.shared import player_results
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.results import ResultLog
from tests.support import operating
from tests.support.archiving import move_all
from tests.support.callers import refused
from tests.support.games import GameBuilder, add_player, store_ended_game
from tests.support.inboxes import InboxWatch
from tests.support.tables import Table


@pytest.fixture
async def games(replica):
    return await replica("game", "lobby")


@pytest.fixture
async def pair(replica, games):
    return games, await replica("lobby")


@pytest.fixture
def start(ase, bjorn, store):
    async def game(*others, **fields):
        table = await ase.create_table(seats=2 + len(others), private=True, **fields)
        for player in (bjorn, *others):
            await player.JoinTable(code=table.code)
        game_id = (await ase.StartTable(table_id=table.table_id)).table.game_id
        return Table(game_id, [player.token for player in (ase, bjorn, *others)], GameLogs(store))

    return game


async def take_turn(table, games):
    seat = await table.turn()
    await table.move(games, seat, "draw")
    await table.move(games, seat, f"discard {(await table.stored()).state.hands[seat][0]}")


async def test_each_player_is_told_of_the_start_and_once_of_each_of_their_turns(
    ase, bjorn, kari, games, start, inbox_of, femhundre
):
    watches = [await inbox_of(player) for player in (ase, bjorn, kari)]
    assert (watches[0].inbox.name, list(watches[0].inbox.games), watches[0].notices) == ("Åse", [], [])
    table = await start(kari, turn_seconds=600)
    while not (await table.stored()).state.history:
        await table.play(games, 20)
    await femhundre("abandon", table.game_id)
    events = [event for commit in await table.logs.read(table.game_id) for event in commit.events]
    for seat, watch in enumerate(watches):
        assert (await watch.notice("GAME_ENDED")).result.setup.game_id == table.game_id
        turns = sum(event.HasField("turn_began") and event.turn_began.seat == seat for event in events)
        assert watch.kinds() == ["GAME_BEGAN", *["YOUR_TURN"] * turns]
        assert {notice.game_id for notice in watch.notices} == {table.game_id}
        assert not watch.inbox.games


async def test_a_game_that_is_left_out_is_told_of_when_it_ends_or_is_let_in_again(
    ase, bjorn, games, start, inbox_of, femhundre
):
    table, other = await start(), await start()
    watches = [await inbox_of(player, except_game_id=table.game_id) for player in (ase, bjorn)]
    assert [game.setup.game_id for game in watches[0].inbox.games] == [other.game_id]
    for each in (table, table, other):
        await take_turn(each, games)
    await watches[await other.turn()].notice("YOUR_TURN")

    seat = await table.turn()
    again = await inbox_of((ase, bjorn)[seat], watches[seat].cursor)
    told = [
        kind for kind, each in zip(again.kinds(), again.notices, strict=True) if each.game_id == table.game_id
    ]
    assert told == ["GAME_BEGAN", "YOUR_TURN"]

    await femhundre("abandon", table.game_id)
    for watch in watches:
        assert (await watch.notice("GAME_ENDED")).game_id == table.game_id
        assert watch.notices == []
    with refused("INVALID_REQUEST", "except_game_id"):
        await ase.WatchInbox(except_game_id="x").read()


async def test_it_opens_with_how_things_stand_and_follows_whose_turn_it_is(
    ase, bjorn, games, start, inbox_of
):
    table, waiting = await start(turn_seconds=600), await ase.create_table(private=True)
    game = await table.stored()
    watches = [await inbox_of(ase), await inbox_of(bjorn)]
    for seat, watch in enumerate(watches):
        (shown,) = watch.inbox.games
        assert (shown.setup, shown.seat, shown.your_turn) == (game.setup, seat, seat == game.state.turn)
        assert shown.deadline == game.deadline if shown.your_turn else not shown.HasField("deadline")
        assert not watch.notices
    assert [list(watch.inbox.tables) for watch in watches] == [[waiting], []]
    await take_turn(table, games)
    await watches[game.state.turn].until(lambda inbox: not inbox.games[0].your_turn)
    await watches[1 - game.state.turn].until(lambda inbox: inbox.games[0].your_turn)


async def test_a_cursor_brings_what_was_missed_and_nothing_twice(ase, bjorn, games, start, inbox_of):
    old = await start()
    if await old.turn() == 0:
        await take_turn(old, games)
    (before := await inbox_of(ase)).close()
    assert not (await inbox_of(ase, before.cursor)).notices
    await take_turn(old, games)
    unseen = await start()
    for seat in (0, 1):
        await unseen.act(games, "Resign", seat)
    await (await inbox_of(bjorn, before.cursor.partition("-")[0] + "-")).notice("GAME_ENDED")
    await bjorn.Rematch(game_id=unseen.game_id)
    after = await inbox_of(ase, before.cursor)
    assert after.kinds() == ["YOUR_TURN", "OFFERED", "GAME_ENDED"]
    assert [notice.game_id for notice in after.notices] == [old.game_id, "", unseen.game_id]
    assert not (await inbox_of(ase, after.cursor)).notices


async def test_an_ending_is_told_after_any_absence(ase, store, inbox_of, monkeypatch):
    monkeypatch.setattr(player_results, "_SHORT", 2)
    (before := await inbox_of(ase)).close()
    seats = [Occupant(player_id=ase.id, name="Åse"), Occupant(bot=BOT_LEVEL_EASY, name="Huldra")]
    await store_ended_game(store, (own := GameBuilder(seats).resign(0)).commits)
    for _ in range(3):
        await store_ended_game(store, GameBuilder().abandon().commits)
    await move_all(store)
    assert await ResultLog(store).count_moved() == 4
    assert [notice.game_id for notice in (await inbox_of(ase, before.cursor)).notices] == [own.id]


def test_a_turn_that_is_delivered_after_its_games_result_does_not_bring_the_game_back():
    standing = Standing("me", "0-", now=0)
    standing.note_results([GameResult(setup={"game_id": "ended"})])
    standing.note_game(0, ActivityRecord(game_id="ended", version=9, turn_time=1))
    assert ([notice.kind for notice in standing.tell()[0]], standing.games) == ([NOTICE_KIND_GAME_ENDED], {})


async def test_a_rematch_is_offered_and_its_start_is_told(ase, bjorn, games, start, inbox_of):
    table, watches = await start(), [await inbox_of(ase), await inbox_of(bjorn)]
    for seat in (0, 1):
        await table.act(games, "Resign", seat)
    offered = (await ase.Rematch(game_id=table.game_id)).table
    assert (await watches[1].notice("OFFERED")).table_id == offered.table_id
    await bjorn.Rematch(game_id=table.game_id)
    for watch in watches:
        assert (await watch.notice("GAME_BEGAN")).game_id != table.game_id
        await watch.until(lambda inbox: not inbox.tables)
        assert "OFFERED" not in watch.kinds()


async def test_a_declined_challenge_is_told_once_also_after_an_absence(ase, bjorn, store, inbox_of):
    watch = await inbox_of(ase)
    before = watch.cursor
    table = (await ase.Challenge(player_id=bjorn.id, turn_seconds=86_400)).table
    await bjorn.LeaveTable(table_id=table.table_id)
    notice = await watch.notice("DECLINED")
    assert (notice.table_id, notice.player.name, list(watch.inbox.tables)) == (table.table_id, "Bjørn", [])
    assert (await inbox_of(ase, before)).notices == [notice]
    assert not (await inbox_of(ase, watch.cursor)).notices
    tables = operating.process_on(store).one(TableRecords)
    assert tables.lifetime(await tables.get(table.table_id)) == 14 * 86_400
    await operating.erase(store, bjorn.id)
    assert "Bjørn" not in (await inbox_of(ase, before)).notices[0].player.name


async def test_an_open_inbox_loses_the_name_of_an_erased_player_whose_game_stands_still(store, replica):
    (ola, token), *others = [await add_player(store, name) for name in ("Ola", "Gunnhild", "Per")]
    await GameBuilder([ola, *(who for who, _ in others)]).resign(1).store(store)
    lobby = (await replica("lobby", heartbeat=0.1)).with_token(token)
    await (watch := InboxWatch(lobby.WatchInbox())).read()
    assert watch.inbox.games[0].setup.seats[1].name == "Gunnhild"
    await operating.erase(store, others[0][0].player_id)
    await watch.read()
    assert [who.name for who in watch.inbox.games[0].setup.seats] == ["Ola", "(erased)", "Per"]


async def test_a_match_is_told_and_a_stranger_hears_nothing(ase, bjorn, kari, inbox_of):
    own, others = await inbox_of(ase), await inbox_of(kari)
    tickets = [await ase.queue(sizes=[2]), bjorn.FindMatch(sizes=[2])]
    await own.notice("GAME_BEGAN")
    assert own.inbox.games[0].setup.origin == ORIGIN_MATCH
    await kari.RenamePlayer(name="Kari Nordmann")
    await others.read()
    assert (others.inbox.name, list(others.inbox.games), others.notices) == ("Kari Nordmann", [], [])
    for ticket in tickets:
        ticket.cancel()


async def test_a_player_is_told_that_a_bot_has_their_seat(ase, games, start, inbox_of):
    table, watch = await start(), await inbox_of(ase)
    await table.act(games, "HandSeatToBot", 0, seat=0)
    assert (await watch.notice("BOT_HAS_SEAT")).game_id == table.game_id
    assert (watch.inbox.games[0].stand_in, watch.inbox.games[0].your_turn) == (True, False)
    await table.act(games, "ReturnToSeat", 0)
    await watch.until(lambda inbox: not inbox.games[0].stand_in)


async def test_what_the_organiser_does_is_told(ase, start, femhundre, inbox_of):
    table, watch = await start(), await inbox_of(ase)
    before = watch.cursor
    await femhundre("players", "rename", ase.id, "Åse B.")
    await watch.notice("RENAMED")
    assert watch.inbox.name == "Åse B."
    await femhundre("abandon", table.game_id)
    assert (await watch.notice("GAME_ENDED")).result.reason == GAME_END_OPERATOR
    assert (await inbox_of(ase, before)).kinds() == ["RENAMED", "GAME_ENDED"]
    await ase.RenamePlayer(name="Åse")
    assert (await inbox_of(ase, before)).kinds() == ["GAME_ENDED"]


async def test_a_banned_player_sees_only_the_ban_and_then_its_lift(ase, start, femhundre, inbox_of):
    await start()
    watch = await inbox_of(ase)
    await femhundre("players", "ban", ase.id, "--reason", "Rude")
    for each in (watch, await inbox_of(ase)):
        inbox = await each.until(lambda inbox: inbox.banned)
        assert (inbox.ban_reason, list(inbox.games)) == ("Rude", [])
    await femhundre("players", "unban", ase.id)
    await watch.notice("BOT_HAS_SEAT")
    assert not watch.inbox.banned
    assert watch.inbox.games[0].stand_in


async def test_it_ends_when_the_device_is_signed_out(ase, inbox_of):
    watch = await inbox_of(ase)
    await ase.ReplaceToken()
    with refused("TOKEN_INVALID"):
        await watch.read()


async def test_no_turn_is_missed_when_the_activity_is_lost(ase, bjorn, games, store, start, inbox_of):
    watches = [await inbox_of(ase), await inbox_of(bjorn)]
    table = await start()
    await watches[seat := await table.turn()].notice("YOUR_TURN")
    await watches[1 - seat].notice("GAME_BEGAN")
    await store.call("DEL", partition_key(partition_of(table.game_id, store.partitions), ACTIVITY))
    await take_turn(table, games)
    await watches[1 - seat].notice("YOUR_TURN")
    assert not watches[1 - seat].notices


async def test_a_damaged_game_keeps_no_other_out_and_one_with_no_activity_is_read_from_its_log(
    ase, store, inbox_of
):
    seats = [Occupant(player_id=ase.id, name="Åse"), Occupant(player_id="1" * 32, name="Other")]
    sound, damaged = GameBuilder(seats).play(5), GameBuilder(seats)
    for each in (sound, damaged):
        await each.store(store)
    await store.call("SET", stream_key(damaged.id, store.partitions), "damage")
    (shown,) = (await inbox_of(ase)).inbox.games
    assert (shown.setup.game_id, shown.your_turn) == (sound.id, sound.game.state.turn == 0)


async def test_a_bad_cursor_is_refused_and_a_quiet_inbox_has_heartbeats(ase, replica):
    with refused("INVALID_REQUEST", "cursor"):
        await ase.WatchInbox(after="yesterday").read()
    stream = ase.at(await replica("lobby", heartbeat=0.02)).WatchInbox()
    assert [(await stream.read()).HasField("inbox") for _ in range(3)] == [True, False, False]
    stream.cancel()
