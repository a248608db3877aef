import pytest
from openskill.models import PlackettLuce

import femhundre_engine as engine
from femhundre.v1 import scoring_pb2 as api
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre.v1.setup_pb2 import BOT_LEVEL_STEADY, Occupant
from femhundre_log.files.names import standing_names
from femhundre_log.table.result import result_of
from femhundre_services.scoring.ratings.counting import skill_of
from femhundre_services.scoring.ratings.feature import Ratings
from femhundre_services.scoring.ratings.tallies import Tallies
from femhundre_services.store.shared.players import Players
from femhundre_services.store.shared.results import RESULTS_KEY, ResultLog
from tests.scoring.club import caught_up, game, history, leaderboard, members, season, stats
from tests.support.callers import refusal
from tests.support.games import GameBuilder, add_player, store_ended_game
from tests.support.operating import process_on


async def test_ratings_are_openskills_in_the_order_of_the_results(store, scoring):
    players = await members(store)
    model = PlackettLuce()
    expected = {player.player_id: model.rating() for player in players}
    for ended in await season(store, players, 20):
        ids = [seat.player_id for seat in ended.setup.seats]
        teams = model.rate([[expected[i]] for i in ids], ranks=list(ended.state.ended.places))
        expected |= {i: rating for i, (rating,) in zip(ids, teams, strict=True)}
    await caught_up(store)
    best_first = sorted(expected.items(), key=lambda item: -item[1].ordinal())
    assert [
        (s.rank, s.player_id, s.rating.mu, s.rating.sigma, s.rating.ordinal)
        for s in (await leaderboard(scoring)).standings
    ] == [(rank, i, r.mu, r.sigma, r.ordinal()) for rank, (i, r) in enumerate(best_first, 1)]
    assert [*map(skill_of, await Tallies(store).read([*expected, "newcomer"]))] == [
        *(r.mu for r in expected.values()),
        25.0,
    ]


async def test_a_download_says_that_a_new_rating_is_provisional(store, scoring):
    players = await members(store, 2)
    await store_ended_game(store, game(players, rated=True))
    await caught_up(store)
    assert (await process_on(store).one(Ratings).download(players[0].player_id))["tally"].rating.provisional


async def test_statistics_add_up_the_rounds_of_a_players_games(store, scoring):
    players = await members(store, 2)
    states = [(await store_ended_game(store, game(players, seed, target=300))).state for seed in range(3)]
    await caught_up(store)
    rounds = [scored for state in states for scored in state.history]
    assert any(scored.scores[0].penalties for scored in rounds)
    assert await stats(scoring, players[0]) == api.PlayerStats(
        player_id=players[0].player_id,
        name="Player 0",
        games=3,
        wins=sum(0 in state.ended.winners for state in states),
        rounds=len(rounds),
        average_round=sum(scored.scores[0].points for scored in rounds) / len(rounds),
        rounds_gone_out=sum(scored.scores[0].bonus > 0 for scored in rounds),
        pile_penalties=sum(scored.scores[0].penalties // 50 for scored in rounds),
    )


async def test_a_game_with_a_bot_or_not_set_up_as_rated_counts_but_is_not_rated(store, scoring):
    players = await members(store, 2)
    await store_ended_game(store, game(players))
    await store_ended_game(store, game([players[0], Occupant(name="Bot", bot=BOT_LEVEL_STEADY)], rated=True))
    await caught_up(store)
    mine = await stats(scoring, players[0])
    assert (mine.games, mine.HasField("rating")) == (2, False)
    assert not (await leaderboard(scoring)).standings
    assert [*map(skill_of, await Tallies(store).read([players[0].player_id]))] == [25.0]


async def test_an_abandoned_game_is_listed_and_counts_in_no_statistic(store, scoring):
    players = await members(store, 2)
    built = GameBuilder(players, rules={"target": 300}, rated=True).play(
        until=lambda game: game.state.history
    )
    ended = await store_ended_game(store, built.abandon(engine.GameEnd.IDLE).commits)
    await caught_up(store)
    assert (await history(scoring, players[0])).games[:] == [result_of(ended)]
    assert await stats(scoring, players[0]) == api.PlayerStats(
        player_id=players[0].player_id, name="Player 0"
    )


async def test_a_result_delivered_again_counts_once(store, scoring):
    players = await members(store, 2)
    ended = await store_ended_game(store, game(players, rated=True))
    await ResultLog(store).add(result_of(ended))
    await caught_up(store)
    assert (await stats(scoring, players[0])).rating.games == 1


@pytest.mark.parametrize("stored", [b"\xff\xff", b""])
async def test_an_unreadable_result_holds_up_no_other(store, scoring, stored):
    players = await members(store, 2)
    await store.call("XADD", RESULTS_KEY, "1-0", "r", stored)
    await store_ended_game(store, game(players))
    await caught_up(store)
    assert (await stats(scoring, players[0])).games == 1


async def test_the_leaderboard_comes_in_pages_with_todays_names_and_bot_marks(store, scoring):
    players = await members(store, 6)
    await season(store, players, 20)
    await caught_up(store)
    log = Players(store)
    (before,) = await log.get_many([players[0].player_id])
    renamed = PlayerRecord(player_id=before.player_id, name="Bjørn", token_hash=before.token_hash, revision=2)
    renamed.account.bot_player = True
    await log.save(renamed, before)
    whole, first = await leaderboard(scoring), await leaderboard(scoring, page_size=3)
    second = await leaderboard(scoring, page_size=3, page_token=first.next_page_token)
    assert [*first.standings, *second.standings] == whole.standings[:]
    assert (len(first.standings), second.next_page_token, whole.next_page_token) == (3, "", "")
    assert {s.name for s in whole.standings} == {"Bjørn", *(p.name for p in players[1:])}
    assert [name for name in standing_names(whole.standings) if "(bot)" in name] == ["Bjørn (bot)"]
    assert (await stats(scoring, players[0])).name == "Bjørn"
    assert [(await stats(scoring, line)).rank for line in whole.standings] == [1, 2, 3, 4, 5, 6]


async def test_history_pages_run_newest_first_and_a_new_game_does_not_shift_them(store, scoring):
    players = await members(store, 2)
    ended = [await store_ended_game(store, game(players)) for _ in range(12)]
    await caught_up(store)
    listed, token = [], ""
    for _ in range(3):
        page = await history(scoring, players[1], page_size=4, page_token=token)
        listed, token = [*listed, *page.games], page.next_page_token
        await store_ended_game(store, game(players))
        await caught_up(store)
    assert (listed, token) == ([result_of(each) for each in reversed(ended)], "")


async def test_pages_of_history_skip_the_private_games_of_others(store, scoring):
    (first, _), (second, token), (_, stranger) = [await add_player(store) for _ in range(3)]
    ended = [await store_ended_game(store, game([first, second], private=n % 3 > 0)) for n in range(7)]
    await caught_up(store)
    for caller, expected in ((token, ended), (stranger, ended[::3]), (None, ended[::3])):
        pages = [await history(scoring, first, caller, page_size=2)]
        while after := pages[-1].next_page_token:
            pages.append(await history(scoring, first, caller, page_size=2, page_token=after))
        assert [each for page in pages for each in page.games] == list(map(result_of, reversed(expected)))
        assert all(len(page.games) == 2 for page in pages[:-1])


async def test_no_player_id_means_the_caller(store, scoring):
    player, token = await add_player(store)
    answer = await scoring.with_token(token).GetPlayerStats()
    assert answer.stats == api.PlayerStats(player_id=player.player_id, name="Åse")
    for call in (stats, history):
        assert await refusal(call(scoring, Occupant())) == "TOKEN_MISSING"
        assert await refusal(call(scoring, Occupant(player_id="#cursor"))) == "PLAYER_NOT_FOUND"


@pytest.mark.parametrize(
    "fields", [{"page_size": 201}, *({"page_token": token} for token in ("x", "-1", "0", "٣", "9" * 30))]
)
async def test_a_bad_page_is_refused(store, scoring, fields):
    player, _ = await add_player(store)
    assert await refusal(leaderboard(scoring, **fields)) == "INVALID_REQUEST"
    assert await refusal(history(scoring, player, **fields)) == "INVALID_REQUEST"
