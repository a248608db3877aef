"""Nobody can tell from the feed or the listing where a game lies."""

from femhundre_client import Client
from femhundre_services.store.shared.archiver import Archiver
from tests.scoring.club import caught_up, members, season


async def test_the_answers_are_the_same_in_redis_in_the_archive_and_between(store, host, tmp_path):
    stack = await host("scoring", archive=f"sqlite:///{tmp_path}/archive.db")
    archiving, players, moved = stack.process.store, await members(store, 3), []
    archiver = Archiver(archiving, lambda game_id, error: moved.append(error))
    await season(store, players, 6)
    await caught_up(store)
    async with Client(stack.target) as client:

        async def answers():
            lists = client.feed(logs=True, follow=False), client.games(page_size=4)
            return [
                [item async for item in found]
                for found in (*lists, client.games(player_id=players[0].player_id))
            ]

        before = await answers()
        assert len(before[0]) == len(before[1]) == 6
        await archiver.move([entry.game_id for entry in before[0][3:]])
        assert (moved, await answers()) == ([None] * 3, before)
        await archiver.move_all()
        assert (moved, await answers()) == ([None] * 6, before)
