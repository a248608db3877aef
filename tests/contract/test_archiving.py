"""Games move to the archive from every kind of Redis."""

from femhundre_services.game.play.commits import append_of
from femhundre_services.store.shared.games import GameLogs, Head
from femhundre_services.store.shared.indexes import count_live_games
from tests.support.archiving import count_archived, ended_games, is_in_redis, move_all
from tests.support.games import GameBuilder
from tests.support.waiting import eventually


async def test_a_game_moves_is_read_back_and_is_not_created_anew(store, host, tmp_path):
    stored = await ended_games(store, 2)
    store = (await host("game", archive=f"sqlite:///{tmp_path}/archive.sqlite")).process.store
    await move_all(store)
    logs = GameLogs(store)
    assert await count_archived(store) == 2
    for game_id, commits in stored.items():
        again = GameBuilder(game_id=game_id)
        assert not await logs.append(
            append_of(game_id, again.commits, None, again.game, 1)._replace(evictions=0)
        )
        assert not await is_in_redis(store, game_id)
        assert await logs.read(game_id) == commits
        await logs.wait_for_replicas(game_id, Head.of(commits[-1]))

    async def has_no_deadlines():
        return not await count_live_games(store)

    await eventually(has_no_deadlines)
