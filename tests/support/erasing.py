"""A player to erase, with a name in every place that the store has for one."""

from dataclasses import dataclass

from femhundre.v1.setup_pb2 import Occupant, Rules
from femhundre_services.accounts.erasure.erasing import Eraser
from tests.support import operating
from tests.support.archiving import move_all
from tests.support.games import GameBuilder, add_player, store_ended_game
from tests.support.operating import rebuild

NAMES = ("Gunnhild", "Tordenskjold")


@dataclass
class Past:
    player: Occupant
    token: str
    others: list
    tokens: list
    archived: GameBuilder
    ended: GameBuilder
    live: GameBuilder
    resigned: GameBuilder

    @property
    def id(self):
        return self.player.player_id


async def player_with_a_past(store):
    """She has had both NAMES, and has seat 0 in each game. The first is archived."""
    earlier, token = await add_player(store, NAMES[0])
    others, tokens = zip(*[await add_player(store, name) for name in ("Ola", "Per")], strict=True)
    await operating.rename(store, earlier.player_id, NAMES[1])
    player = Occupant(player_id=earlier.player_id, name=NAMES[1])

    def game(seed, she):
        return GameBuilder([she, *others], seed, rules=Rules(target=50), rated=True)

    archived, ended = game(0, earlier).play(), game(1, player).play()
    live, resigned = game(2, player).play(20), game(3, player).play(20).resign(0)
    await store_ended_game(store, archived.commits)
    await move_all(store)
    await store_ended_game(store, ended.commits)
    await live.store(store)
    await resigned.store(store)
    await rebuild(store)
    return Past(player, token, list(others), list(tokens), archived, ended, live, resigned)


async def erase(store, player_id):
    await operating.erase(store, player_id)
    return await Eraser(operating.process_on(store)).finished(player_id)
