"""What only a Cluster does."""

from femhundre_services.store.opening import open_store
from femhundre_services.store.redis.keys import stream_key
from femhundre_services.store.shared.games import GameLogs
from tests.support.children import lasting_port
from tests.support.games import add_player, played, setup_of, store_game

ONLY = "cluster"


async def test_an_append_follows_its_slot_to_another_node(topology, store):
    commits = played(setup := setup_of(), moves=1)
    game = await store_game(store, commits[:1])
    await topology.move_slot(stream_key(setup.game_id, store.partitions))
    await store_game(store, commits[1:], game)
    assert await GameLogs(store).read(setup.game_id) == commits


async def test_any_one_of_the_listed_hosts_is_enough(topology, redis_url):
    first = f"127.0.0.1:{topology.nodes[0].port}"
    async with open_store(redis_url.replace(first, f"127.0.0.1:{lasting_port()}"), timeout=10) as store:
        await add_player(store)
