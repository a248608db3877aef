"""Which games count in a season, and for how much."""

import asyncio

import pytest

from femhundre.v1 import event_pb2
from femhundre.v1.setup_pb2 import BOT_LEVEL_EASY, ORIGIN_PRACTICE, Occupant, Rules
from femhundre_services.store.shared.results import ResultLog
from tests.scoring.seasons.results import add_result, create, standings
from tests.support.games import GameBuilder, add_player, store_ended_game

BOT = Occupant(name="Bot", bot=BOT_LEVEL_EASY)


async def test_wins_come_before_points_and_equals_share_a_place(admin, store, people):
    kari, ola, åse = people
    season = await create(admin)
    await add_result(store, (kari, 60), (ola, 55), (åse, 55))
    await add_result(store, (BOT, 500), (ola, 400), (åse, 400), (kari, -90))
    first, *tied = await standings(admin, season)
    assert first == (1, "Kari", 1, -30, 2)
    assert sorted(tied) == [(2, "Ola", 0, 455, 2), (2, "Åse", 0, 455, 2)]
    page = await admin.ListSeasonStandings(season_id=season.season_id, page_size=2)
    rest = await admin.ListSeasonStandings(season_id=season.season_id, page_token=page.next_page_token)
    assert [line.rank for line in rest.standings] == [2]


@pytest.mark.parametrize(
    ("zone", "before", "first", "last", "after"),
    [
        # Oslo is on summer time in August, and on winter time in November.
        ("", "08-14T21:59:59.9", "08-14T22:00", "11-30T22:59:59.9", "11-30T23:00"),
        ("asia/kathmandu", "08-14T18:14:59", "08-14T18:15", "11-30T18:14:59", "11-30T18:15"),
    ],
)
async def test_both_days_count_in_full_in_the_season_s_time_zone(
    admin, store, people, zone, before, first, last, after
):
    for points, time in zip((1, 10, 100, 1000), (before, first, last, after), strict=True):
        await add_result(store, (people[0], points), (people[1], 0), at=f"2026-{time}Z")
    assert (await standings(admin, await create(admin, time_zone=zone)))[0] == (1, "Kari", 2, 110, 2)


async def test_private_tables_count_only_where_the_season_says_so(admin, store, people):
    await add_result(store, (people[0], 500), (people[1], 0), private=True)
    assert await standings(admin, await create(admin)) == []
    assert len(await standings(admin, await create(admin, name="All", private_tables=True))) == 2


async def test_a_game_needs_two_people_a_winner_and_this_server_s_deals(admin, store, people):
    kari, ola, åse = people
    åse.bot_player = True
    await add_result(store, (kari, 500), (BOT, 0))
    await add_result(store, (kari, 500), (åse, 0), (BOT, 0))
    await add_result(store, (kari, 500), (ola, 0), origin=ORIGIN_PRACTICE)
    for reason in ("IDLE", "OPERATOR", "CALLED_OFF", "ALL_RESIGNED"):
        await add_result(store, (kari, 500), (ola, 0), reason=getattr(event_pb2, f"GAME_END_{reason}"))
    await ResultLog(store).mark_unrated(imported := "f" * 32)
    await add_result(store, (kari, 500), (ola, 0), game_id=imported)
    await add_result(store, (åse, 500), (kari, 2), (ola, 1))
    season = await create(admin, private_tables=True)
    assert await standings(admin, season) == [(1, "Kari", 0, 2, 1), (2, "Ola", 0, 1, 1)]


async def test_leaving_gives_no_win_and_no_plus_points_but_keeps_a_loss(admin, store, people):
    kari, ola, åse = people
    await add_result(store, (kari, 500, "walked_out"), (ola, 300), (åse, 200))
    await add_result(store, (ola, 500), (åse, 200), (kari, -40, "resigned"))
    assert (await standings(admin, await create(admin)))[2] == (3, "Kari", 0, -40, 2)


async def test_a_game_that_the_others_left_counts_once_a_day_against_each(admin, store, people):
    kari, ola, åse = people
    games = [(1, ola, "01T12:00"), (2, ola, "02T11:59"), (4, åse, "02T11:59"), (8, ola, "02T12:00")]
    for points, opponent, time in games:
        await add_result(store, (kari, points), (BOT, 0), (opponent, 0, "resigned"), at=f"2026-09-{time}Z")
    await add_result(store, (kari, 16), (ola, 1), at="2026-09-02T12:01Z")
    assert await standings(admin, await create(admin)) == [
        (1, "Kari", 4, 1 + 4 + 8 + 16, 4),
        (2, "Ola", 0, 1, 4),
        (3, "Åse", 0, 0, 1),
    ]


async def test_a_stand_in_costs_a_player_the_game_only_if_they_never_return(admin, store, people):
    season = await create(admin, first_day="2000-01-01", last_day="2200-01-01")
    returned, gone = (GameBuilder(people, rules=Rules(target=50)).play(2).hand_to_bot(0) for _ in range(2))
    totals = (await store_ended_game(store, returned.play(4).return_to_seat(0).play().commits)).state.totals
    assert (await store_ended_game(store, gone.end_grace(0).play().commits)).state.totals == totals
    assert totals[0] > 0
    points = {name: points for _, name, _, points, _ in await standings(admin, season)}
    assert points == {"Kari": totals[0], "Ola": 2 * totals[1], "Åse": 2 * totals[2]}


@pytest.mark.parametrize(("rules_version", "lines"), [(2, 2), (3, 0)])
@pytest.mark.parametrize(
    "ending",
    [lambda game: game.play(2).hand_to_bot(0, by=1).play(), lambda game: game.resign(0).claim_win(1)],
    ids=["played out within the grace", "no scored round"],
)
async def test_from_version_3_a_short_absence_or_no_scored_round_keeps_a_game_out(
    admin, store, people, ending, rules_version, lines
):
    season = await create(admin, first_day="2000-01-01", last_day="2200-01-01")
    built = ending(GameBuilder(people[:2], rules_version=rules_version, rules=Rules(target=50)))
    assert (await store_ended_game(store, built.commits)).state.ended.winners
    assert len(await standings(admin, season)) == lines


async def test_a_long_download_has_the_ranks_and_the_order_of_the_pages(admin, store):
    people = [who for who, _ in await asyncio.gather(*(add_player(store, f"P{n}") for n in range(190)))]
    await asyncio.gather(
        *(add_result(store, (people[n], n % 7), (people[n + 1], -(n % 3))) for n in range(189))
    )
    season_id = (await create(admin)).season_id
    lines = (await admin.ListSeasonStandings(season_id=season_id, page_size=200)).standings
    rows = (await admin.DownloadSeason(season_id=season_id)).csv.splitlines()[1:]
    assert len(rows) == 190
    assert rows == [f"{s.rank},{s.name},{s.wins},{s.points},{s.games},{s.player_id}" for s in lines]
