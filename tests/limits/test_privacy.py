"""The promise Private, on every RPC in the descriptors."""

import asyncio
from contextlib import suppress
from itertools import product

import grpc
import pytest
from google.protobuf.message_factory import GetMessageClass

from femhundre.v1.account_pb2 import ROLE_ADMIN
from femhundre.v1.setup_pb2 import BOT_LEVEL_EASY, ORIGIN_PRACTICE, Occupant
from femhundre_services.operations.in_process import operator_client
from femhundre_services.scoring.ratings.tallies import PublicTallies
from tests.scoring.club import caught_up
from tests.support import operating
from tests.support.callers import RPCS
from tests.support.games import GameBuilder, add_player, store_ended_game, store_game
from tests.support.operating import check, rebuild

SHORT = {"target": 50}


class World:
    """Åse is well known from a public game. Her games with Hemmelig, and her practice, are private."""

    async def build(self, store, replica):
        self.store = store
        (self.ase, self.ases_token), (secret, _), (per, self.pers_token) = [
            await add_player(store, name) for name in ("Åse", "Hemmelig", "Per")
        ]
        bot = Occupant(name="Bot", bot=BOT_LEVEL_EASY)
        public = GameBuilder([self.ase, per], rules=SHORT).play()
        private = GameBuilder([self.ase, secret], rules=SHORT, private=True).play()
        practice = GameBuilder([self.ase, bot], rules=SHORT, origin=ORIGIN_PRACTICE).play()
        for built in (public, private, practice):
            await store_ended_game(store, built.commits, with_activity=True)
        live = GameBuilder([self.ase, secret], private=True)
        await store_game(store, live.commits, with_activity=True)
        operator = operator_client(operating.process_on(store)).admin
        season = await operator.create_season("Alltid", "2020-01-01", "2099-12-31")
        # Only now, so that scoring reads all this at once and not at its next poll.
        self.server = server = await replica("game", "scoring", "lobby", heartbeat=0.1)
        table = await server.with_token(self.ases_token).create_table(private=True)
        await caught_up(store)
        self.games = {"ended": private.id, "practice": practice.id, "live": live.id}
        self.secrets = self.games | {"name": secret.name, "id": secret.player_id, "code": table.code}
        self.known = {
            "player_id": self.ase.player_id,
            "query": "Åse",
            "game_id": public.id,
            "table_id": table.table_id,
            "season_id": season.season_id,
        }
        return self

    def requests(self, rpc):
        """One for each combination of the request's switches, and of the values that anyone may know."""
        choices = {
            field.name: (False, True) if field.type == field.TYPE_BOOL else ("", self.known[field.name])
            for field in rpc.input_type.fields
            if field.type == field.TYPE_BOOL or field.name in self.known
        }
        if "page_size" in rpc.input_type.fields_by_name:
            choices["page_size"] = [200]
        kind = GetMessageClass(rpc.input_type)
        if rpc.client_streaming:
            return [kind(watch={"game_id": self.known["game_id"]})]
        return [kind(**dict(zip(choices, values, strict=True))) for values in product(*choices.values())]

    async def learnt(self, rpc, token):
        """Which of the secrets the answers and errors hold."""
        caller = self.server.with_token(token)
        told = b"".join(await asyncio.gather(*(all_told(caller, rpc, each) for each in self.requests(rpc))))
        return {what for what, secret in self.secrets.items() if secret.encode() in told}


async def all_told(caller, rpc, request):
    """A stream is read until it has nothing more to say for now."""
    call, told = getattr(caller, rpc.name)(iter([request]) if rpc.client_streaming else request), b""
    try:
        if not rpc.server_streaming:
            return (await call).SerializeToString()
        async for response in call:
            told += response.SerializeToString()
            if {field.name for field, _ in response.ListFields()} <= {
                "heartbeat",
                "waiting",
                "cursor",
                "caught_up",
            }:
                break
    except grpc.aio.AioRpcError as error:
        told += f"{error.details()} {error.trailing_metadata()}".encode()
    finally:
        with suppress(grpc.aio.UsageError):
            call.cancel()
    return told


@pytest.fixture
async def world(store, replica):
    return await World().build(store, replica)


@pytest.mark.parametrize(
    "who", ["a stranger", "another player", "her opponent in a public game", "a limited admin"]
)
async def test_no_rpc_tells_of_a_private_game_or_its_players(world, who):
    token = world.pers_token
    if who == "a limited admin":
        per = world.server.with_token(token)
        await operating.set_role(world.store, (await per.GetPlayer()).player.player_id, ROLE_ADMIN)
        token = (await world.server.SignIn(link=(await per.CreateOwnLink()).link.url)).token
    # These end the caller's token, so they come last.
    for rpc in sorted(RPCS.values(), key=lambda rpc: rpc.name in ("EraseAccount", "ReplaceToken")):
        if who in ("a stranger", "another player"):
            token = None if who == "a stranger" else (await add_player(world.store, "Ola"))[1]
        assert await world.learnt(rpc, token) == set(), rpc.name


@pytest.mark.parametrize("who", ["its player", "an admin", "a read-only token"])
async def test_the_same_requests_do_tell_its_players_and_admins(world, who):
    token = world.ases_token
    if who == "an admin":
        admin, token = await add_player(world.store)
        await operating.set_role(world.store, admin.player_id, ROLE_ADMIN)
    elif who == "a read-only token":
        token = await operating.read_token(world.store)
    for name in ("ListPlayerGames", "WatchFeed", "ListFeed"):
        assert await world.learnt(RPCS[name], token) == {"ended", "practice", "name", "id"}
    for name in ("ListGames", "WatchActivity", "ListActivity"):
        assert await world.learnt(RPCS[name], token) == {"ended", "practice", "live", "name", "id"}
    stats = (await world.server.with_token(token).GetPlayerStats(player_id=world.ase.player_id)).stats
    assert stats.games == 3


async def test_others_see_statistics_of_public_games_alone_also_after_a_rebuild(world, store):
    async def as_others_see_her():
        stats = (await world.server.GetPlayerStats(player_id=world.ase.player_id)).stats
        return stats.games, stats.rounds, stats.wins

    (public,) = (await world.server.ListPlayerGames(player_id=world.ase.player_id)).games
    assert await as_others_see_her() == (1, public.rounds, public.seats[0].won)
    await store.call("HDEL", PublicTallies(store).keys[0], world.ase.player_id)
    assert (await check(store)).differences
    await rebuild(store)
    assert await as_others_see_her() == (1, public.rounds, public.seats[0].won)
