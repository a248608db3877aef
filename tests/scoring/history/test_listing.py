"""ListGames gives what filtering all the games by hand would."""

import random
import time
from datetime import UTC, datetime
from itertools import product

import pytest

from femhundre.v1.setup_pb2 import ORIGIN_PRACTICE
from femhundre_log.table.result import result_of
from femhundre_services.scoring.history import calls
from femhundre_services.store.archive.schema import GAMES
from femhundre_services.store.shared.results import ResultLog
from tests.scoring.club import caught_up
from tests.scoring.feed.games import end_game, end_games
from tests.support.archiving import sql
from tests.support.callers import refused
from tests.support.games import GameBuilder, add_player
from tests.support.operating import check, rebuild


async def listed(client, **filters):
    return [game.setup.game_id async for game in client.games(**filters)]


def moment(millis):
    return millis and datetime.fromtimestamp(millis / 1000, UTC)


async def test_every_combination_of_filters_gives_the_matching_games_newest_first(store, server, monkeypatch):
    monkeypatch.setattr(calls, "_HISTORY_PAGE", 2)
    monkeypatch.setattr(calls, "_MOST_HISTORY_PAGES", 2)
    chance, start, results = random.Random(0), int(time.time() + 10) * 1000, []
    people = [await add_player(store) for _ in range(4)]
    (ase, _), (ola, olas_token) = people[:2]
    for number in range(24):
        seats = [occupant for occupant, _ in chance.sample(people, chance.choice([2, 3]))]
        built = GameBuilder(seats, private=number % 4 == 0).abandon(at=start + number // 2 * 1000)
        results.append(result := result_of(built.game))
        result.rated = chance.random() < 0.5
        await ResultLog(store).add(result)
    await caught_up(store)
    times = (None, None), (start + 3000, start + 9000)
    for player, seats, rated, (since, before) in product([None, ase], [0, 3], [None, True, False], times):
        expected = [
            result.setup.game_id
            for result in reversed(results)
            if (not player or player in result.setup.seats)
            and (not result.setup.private or (player and ola in result.setup.seats))
            and seats in (0, len(result.seats))
            and rated in (None, result.rated)
            and (not since or since <= result.end_time.ToMilliseconds() < before)
        ]
        filters = {"seats": seats, "rated": rated, "since": moment(since), "before": moment(before)}
        player_id = player.player_id if player else ""
        assert (
            await listed(server.sign_in(olas_token), player_id=player_id, page_size=3, **filters) == expected
        )


async def test_a_stranger_sees_no_private_or_practice_game(store, server):
    ase, ola = [(await add_player(store))[0] for _ in range(2)]
    await end_game(store, [ase, ola], private=True)
    await end_game(store, [ase, ola], origin=ORIGIN_PRACTICE)
    public = await end_game(store, [ase, ola])
    await caught_up(store)
    assert await listed(server) == await listed(server, player_id=ase.player_id) == [public]


async def test_live_public_games_are_listed_with_their_scores_until_they_end(store, server):
    games = [GameBuilder(2).play(until=lambda game: game.state.history), GameBuilder(3), GameBuilder(2)]
    for built in (*games, GameBuilder(private=True), GameBuilder(origin=ORIGIN_PRACTICE)):
        await built.store(store)
    await end_game(store)
    found = {game.setup.game_id: game async for game in server.games(live=True, page_size=2)}
    assert found.keys() == {built.id for built in games}
    starts = [game.start_time.ToMilliseconds() for game in found.values()]
    assert starts == sorted(starts, reverse=True)
    assert (found[games[0].id].rounds, tuple(found[games[0].id].totals)) == (1, games[0].game.state.totals)
    assert await listed(server, live=True, seats=3) == [games[1].id]
    assert await listed(server, live=True, player_id=games[2].game.setup.seats[1].player_id) == [games[2].id]
    await games[1].abandon().store(store)
    assert await listed(server, live=True, seats=3) == []


@pytest.mark.parametrize(
    "fields", [{"seats": 1}, {"player_id": "Åse"}, {"since": {"seconds": 2**60}}, {"before": {"nanos": -1}}]
)
async def test_a_bad_filter_is_named(replica, fields):
    with refused("INVALID_REQUEST", *fields):
        await (await replica("scoring")).ListGames(**fields)


async def test_a_page_token_holds_only_with_the_same_filters(store, replica):
    scoring = await replica("scoring")
    await end_games(store, 2)
    await caught_up(store)
    token = (await scoring.ListGames(page_size=1)).next_page_token
    with refused("INVALID_REQUEST", "page_token"):
        await scoring.ListGames(page_token=token, rated=False)


async def test_a_damaged_listing_is_found_and_rebuilt(store, server):
    ended = await end_games(store, 3)
    await caught_up(store)
    await sql(store, GAMES.delete().where(GAMES.c.game_id == ended[0]))
    assert [problem.id for problem in (await check(store)).differences.first] == [ended[0]]
    await rebuild(store)
    assert await listed(server) == ended[::-1]
