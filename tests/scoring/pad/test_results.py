"""A game with real cards in scoreboards, histories, statistics, seasons and the operator's commands."""

import asyncio
import csv
import io
import json

import pytest

from femhundre.v1.account_pb2 import ROLE_ADMIN
from femhundre.v1.setup_pb2 import ORIGIN_REAL_CARDS, GameSetup
from femhundre_log.pad.decider import start
from femhundre_services.store.shared.pad_results import publish
from femhundre_services.store.shared.pads import PadLogs
from femhundre_services.store.shared.recording import record_results
from tests.scoring.pad.stored import archive_all, points, store_pad, wins_of
from tests.scoring.seasons.results import add_result, create, standings
from tests.support import operating
from tests.support.archiving import reopen_archive, wipe
from tests.support.callers import refused, rest_of
from tests.support.games import add_player
from tests.support.waiting import eventually

ALWAYS = {"first_day": "2000-01-01", "last_day": "2200-01-01"}


class Member:
    """A Caller, with its Occupant as `who`."""

    def __init__(self, caller, who):
        self._caller, self.who = caller, who

    def __getattr__(self, name):
        return getattr(self._caller, name)


@pytest.fixture
async def club(store, replica):
    anyone, callers = await replica("scoring", "lobby"), []
    for name in ("Kari", "Ola", "Admin", "Stranger"):
        who, token = await add_player(store, name)
        if name == "Admin":
            await operating.set_role(store, who.player_id, ROLE_ADMIN)
        callers.append(Member(anyone.with_token(token), who))
    return callers


async def play(writer, other, *totals):
    seats = [{"player_id": writer.who.player_id}, {"player_id": other.who.player_id}, {"name": "Mormor"}]
    pad_id = (await writer.CreatePad(seats=seats, first_dealer=1)).pad.setup.game_id
    if totals:
        await writer.EnterPadRound(pad_id=pad_id, round=1, written=points(*totals))
    return pad_id


async def confirm(caller, pad_id):
    await caller.ConfirmPad(pad_id=pad_id, seen_version=(await caller.GetPad(pad_id=pad_id)).pad.version)


async def history(caller, of=None):
    games = (await caller.ListPlayerGames(player_id=(of or caller).who.player_id)).games
    return [[(who.name, seat.total) for who, seat in zip(g.setup.seats, g.seats, strict=True)] for g in games]


async def record(caller, of=None):
    stats = (await caller.GetPlayerStats(player_id=(of or caller).who.player_id)).stats
    return stats.games, stats.wins, stats.average_round


async def test_a_pad_has_a_scoreboard_that_can_be_watched(club):
    kari, ola, _, stranger = club
    pad_id = await play(kari, ola, 100, 20, 30)
    watch = stranger.WatchScoreboard(game_id=pad_id)
    assert (await watch.read()).scoreboard.totals == [100, 20, 30]
    await ola.CorrectPadRound(pad_id=pad_id, round=1, written=points(100, 25, 30))
    assert (await watch.read()).scoreboard.totals == [100, 25, 30]
    await ola.EnterPadRound(pad_id=pad_id, round=2, written=points(0, 0, 500))
    (last,) = await rest_of(watch)
    board = (await stranger.GetScoreboard(game_id=pad_id)).scoreboard
    assert (board, board.winners, board.setup.seats[1].name) == (last.scoreboard, [2], "Ola")


async def test_histories_and_statistics_have_a_game_once_as_it_now_stands(club, store):
    kari, ola, admin, stranger = club
    pad_id = await play(kari, ola, 500, 20, 30)
    (game,) = (await ola.ListPlayerGames()).games
    assert (game.setup.origin, game.rated, game.confirmed) == (ORIGIN_REAL_CARDS, False, False)
    assert await record(kari) == await record(admin, kari) == (1, 1, 500)
    assert await record(ola) == (0, 0, 0), "anyone could have put him there"
    await confirm(ola, pad_id)
    assert await record(ola) == (1, 0, 20)
    assert (await ola.ListPlayerGames()).games[0].confirmed
    assert (await history(stranger, kari), await record(stranger, kari)) == ([], (0, 0, 0))
    assert [len((await caller.ListGames()).games) for caller in (admin, stranger)] == [1, 0]
    assert not (await admin.ListFeed()).entries
    assert not (await admin.ListLeaderboard()).standings

    earlier = (await PadLogs(store).read(pad_id)).state
    await ola.CorrectPadRound(pad_id=pad_id, round=1, written=points(50, 20, 30))
    await publish(store, earlier)
    assert (await history(kari), await record(kari)) == ([], (0, 0, 0))
    await ola.EnterPadRound(pad_id=pad_id, round=2, written=points(0, 600, 0))
    assert await history(ola, kari) == await history(kari) == [[("Kari", 50), ("Ola", 620), ("Mormor", 30)]]
    assert (await record(kari), await record(ola)) == ((1, 0, 25), (1, 1, 310))

    for seat in (2, 0):
        await kari.RemovePadName(pad_id=pad_id, seat=seat)
    assert (await history(kari), await record(kari)) == ([], (0, 0, 0))
    assert await history(ola) == [[("", 50), ("Ola", 620), ("", 30)]]


async def test_others_see_a_public_tables_game_and_count_it_once_it_is_confirmed(club, store):
    kari, ola, _, stranger = club
    pads, pad_id = PadLogs(store), "a" * 32
    await pads.open(start(GameSetup(game_id=pad_id, seats=[kari.who, ola.who]), 0, kari.who.player_id))
    await kari.EnterPadRound(pad_id=pad_id, round=1, written=points(500, 0))
    assert await history(stranger, kari) == [[("Kari", 500), ("Ola", 0)]]
    assert await record(stranger, kari) == (0, 0, 0)
    await confirm(ola, pad_id)
    assert await record(stranger, kari) == (1, 1, 500)


@pytest.mark.slow
async def test_lists_page_through_games_of_both_kinds_by_their_ends(club, store):
    kari, ola, admin, _ = club
    ids = []
    for at in ("2001-01-01T12:00Z", "2002-01-01T12:00Z", None, None, None, "2199-01-01T12:00Z"):
        if at:
            ids.insert(0, (await add_result(store, (kari.who, 500), (ola.who, 0), at=at)).setup.game_id)
        else:
            ids.insert(0, await play(kari, ola, 500, 0, 0))
    await record_results(store)

    async def listed(call, **fields):
        found, token = [], ""
        while token or not found:
            page = await call(page_token=token, **fields)
            found, token = found + [game.setup.game_id for game in page.games], page.next_page_token
        return found

    own = {"player_id": kari.who.player_id}
    for size in (1, 2, 4):
        for call, fields in ((kari.ListPlayerGames, {}), (kari.ListGames, own), (admin.ListGames, {})):
            assert await listed(call, page_size=size, **fields) == ids
    assert await listed(kari.ListGames, seats=3, **own) == ids[1:4]
    assert await listed(admin.ListGames, before={"seconds": 1_600_000_000}) == ids[4:]


@pytest.mark.slow
async def test_a_season_that_allows_real_cards_counts_confirmed_games_and_tells_its_watchers(club, store):
    kari, ola, admin, stranger = club
    season = await create(admin, real_cards=True, **ALWAYS)
    others = [
        await create(admin, name="Screens", private_tables=True, **ALWAYS),
        await create(admin, name="Past", real_cards=True, first_day="2001-01-01", last_day="2001-12-31"),
    ]
    watch = ola.WatchSeasonStandings(season_id=season.season_id)

    async def next_lines():
        while not (page := (await watch.read()).page).HasField("season"):
            pass
        assert [page.own] == [line for line in page.standings if line.name == "Ola"] or not page.own.name
        lines = [(line.rank, line.name, line.wins, line.points, line.games) for line in page.standings]
        assert lines == await standings(stranger, season)
        return lines

    assert await next_lines() == []
    pad_id = await play(kari, ola, 520, 40, 0)
    await add_result(store, (stranger.who, 510), (ola.who, 10))
    on_screens = [(1, "Stranger", 1, 510, 1), (2, "Ola", 0, 10, 1)]
    assert await next_lines() == on_screens
    await confirm(ola, pad_id)
    assert await next_lines() == [(1, "Kari", 1, 520, 1), (2, "Stranger", 1, 510, 1), (3, "Ola", 0, 50, 2)]
    assert [await standings(kari, each) for each in others] == [on_screens, []]
    second = await ola.ListSeasonStandings(season_id=season.season_id, page_size=2)
    third = await ola.ListSeasonStandings(season_id=season.season_id, page_token=second.next_page_token)
    assert third.standings == [second.own]
    assert "1,Kari,1,520,1" in (await kari.DownloadSeason(season_id=season.season_id)).csv

    await kari.CorrectPadRound(pad_id=pad_id, round=1, written=points(510, 40, 0))
    assert await next_lines() == on_screens
    await confirm(admin, pad_id)
    assert [line[0] for line in await next_lines()] == [1, 1, 3]
    await ola.RemovePadName(pad_id=pad_id, seat=1)
    assert (await next_lines())[2] == (3, "Ola", 0, 10, 1)
    await admin.UpdateSeason(season_id=season.season_id, real_cards=False)
    assert await next_lines() == on_screens
    await admin.DeleteSeason(season_id=season.season_id)
    with refused("SEASON_NOT_FOUND"):
        await rest_of(watch)


async def test_a_seasons_readers_share_one_reading_of_the_archive_for_each_change(club, store):
    kari, ola, admin, stranger = club
    season = await create(admin, real_cards=True, **ALWAYS)
    await confirm(ola, await play(kari, ola, 500, 0, 0))
    await archive_all(store)
    assert (await standings(kari, season))[0] == (1, "Kari", 1, 500, 1)
    await store.archive.run(lambda db: db.exec_driver_sql("ALTER TABLE pad_seats RENAME TO away"))
    await add_result(store, (kari.who, 510), (ola.who, 10))
    assert (await standings(stranger, season))[0] == (1, "Kari", 2, 1010, 2)


async def test_games_that_end_at_once_all_reach_a_players_statistics(club):
    kari, ola, *_ = club
    await asyncio.gather(*(play(kari, ola, 500, 0, 0) for _ in range(4)))

    async def has_all():
        return await record(kari) == (4, 4, 500)

    await eventually(has_all)


@pytest.mark.slow
async def test_a_result_that_could_not_be_written_follows_when_the_archive_is_back(club, store):
    kari, ola, *_ = club
    await play(kari, ola, 500, 0, 0)
    await store.archive.run(lambda db: db.exec_driver_sql("ALTER TABLE pad_seats RENAME TO away"))
    pad_id = await play(ola, kari, 500, 0, 0)
    await store.archive.run(lambda db: db.exec_driver_sql("ALTER TABLE away RENAME TO pad_seats"))
    await store.call("ZADD", PadLogs(store).keys.due, "XX", 0, pad_id)  # as when the lease has ended

    async def has_both():
        return await record(ola) == (1, 1, 500)

    await eventually(has_both)


@pytest.mark.slow
async def test_commands_list_export_and_restore_a_game_with_real_cards(store, femhundre, redis_url, tmp_path):
    kari = await store_pad(store, 500, 0)
    await femhundre("export", "--all", "-o", tmp_path / "backup.jsonl")
    wipe(redis_url)
    reopen_archive(store)
    await femhundre("import", tmp_path / "backup.jsonl")
    assert await wins_of(store, kari) == 1
    await femhundre("restore", tmp_path / "backup.jsonl", "--aside", tmp_path / "aside")
    reopen_archive(store)
    assert await wins_of(store, kari) == 1
    await femhundre("rebuild", "--check")
    listed = (await femhundre("games", "--player", "Kari")).stdout
    assert "Kari 580 (won), =Per -5  [real cards, not confirmed]" in listed
    assert json.loads((await femhundre("games", "--json")).stdout)[0]["real_cards"]

    async def table(name, *columns):
        await femhundre("export", "--table", name, "-o", tmp_path / "table.csv")
        rows = csv.DictReader(io.StringIO((tmp_path / "table.csv").read_text("utf-8-sig")))
        return [" ".join(row[column] for column in columns).lower() for row in rows]

    assert await table("games", "origin", "confirmed") == ["real_cards false"]
    assert await table("seats", "name", "total") == ["kari 580", "'=per -5"]
    assert await table("rounds", "dealer", "bonus", "total") == [
        *("false 50 80", "true  -5"),
        *("true  580", "false  -5"),
    ]
    made = await femhundre(
        "seasons", "create", "Vår", "--from", "1.1.2027", "--to", "1.6.2027", "--real-cards"
    )
    assert "real cards included" in made.stdout
    assert "real cards" not in (await femhundre("seasons", "change", "Vår", "--no-real-cards")).stdout
