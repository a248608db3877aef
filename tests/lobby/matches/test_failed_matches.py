"""A match whose game cannot be created: its players are told, they can play again, and it is dropped."""

import asyncio

import pytest

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.setup_pb2 import BOT_LEVEL_EASY
from femhundre_client import Client, FemhundreError
from tests.client.seating import FEMHUNDRE, run
from tests.lobby.matches.damage import DAMAGE, damage_next_match, spoil_all_matches
from tests.lobby.seating import matched, pending_matches, setup_in
from tests.support.callers import refused, rest_of
from tests.support.waiting import eventually


@pytest.fixture
async def pair(lobbies):
    """No game service runs until the test has damaged the match."""
    return await lobbies(game=False)


async def dropped(store):
    async def is_empty():
        return not await pending_matches(store)

    await eventually(is_empty)


@pytest.mark.parametrize("damage", DAMAGE)
async def test_a_table_tells_all_who_sit_there(damage, ase, bjorn, host, store):
    table = await ase.create_table(seats=2, private=True)
    await bjorn.JoinTable(code=table.code)
    watch = bjorn.WatchTable(table_id=table.table_id)
    await watch.read()
    starting = ase.StartTable(table_id=table.table_id)
    await damage_next_match(store, damage)
    await host("game")
    with refused("GAME_NOT_CREATED", "start a new one"):
        await rest_of(watch)
    for call in (starting, ase.StartTable(table_id=table.table_id), bjorn.GetTable(table_id=table.table_id)):
        with refused("GAME_NOT_CREATED"):
            await call
    await dropped(store)
    assert not (await bjorn.ListTables(mine=True)).tables
    assert (await bjorn.create_table(start=True)).game_id


@pytest.mark.parametrize("damage", DAMAGE)
async def test_the_queue_tells_those_who_wait_and_those_who_come_back(damage, ase, bjorn, host, store):
    ticket, broken = await ase.queue(), await bjorn.queue(request_id="1")
    await eventually(lambda: pending_matches(store))
    broken.cancel()
    await damage_next_match(store, damage)
    await host("game")
    with refused("GAME_NOT_CREATED"):
        await rest_of(ticket)
    with refused("GAME_NOT_CREATED"):
        await rest_of(bjorn.FindMatch(request_id="1"))
    await dropped(store)
    first, second = await asyncio.gather(matched(ase.FindMatch()), matched(bjorn.FindMatch()))
    assert (await setup_in(store, first.game_id)).game_id == second.game_id


async def test_sound_matches_beside_a_damaged_one_go_on_waiting_for_their_games(
    ase, bjorn, kari, host, store
):
    doomed = ase.FindMatch(bots_after={})
    await eventually(lambda: pending_matches(store))
    ticket, table = bjorn.FindMatch(bots_after={}), await kari.create_table(bots=[BOT_LEVEL_EASY])
    with refused("STORE_UNAVAILABLE"):
        await kari.StartTable(table_id=table.table_id, timeout=1)

    async def are_all_waiting():
        return len(await pending_matches(store)) == 3

    await eventually(are_all_waiting)
    await damage_next_match(store, "undecodable")
    with refused("GAME_NOT_CREATED"):
        await rest_of(doomed)
    await host("game")
    assert (await matched(ticket)).game_id
    assert (await kari.StartTable(table_id=table.table_id)).table.game_id


async def test_the_python_client_raises_and_does_not_try_again(host, store):
    async with Client((await host("lobby")).target) as server:
        ase = await server.sign_up("Åse")
        for play in (lambda: ase.find_match(bots_after=0), lambda: ase.tables.create(start=True)):
            attempt = asyncio.create_task(play())
            await damage_next_match(store, "wrong type of key")
            with pytest.raises(FemhundreError, match="could not create the game") as raised:
                await attempt
            assert raised.value.reason == ErrorReason.GAME_NOT_CREATED
            await dropped(store)


@pytest.mark.slow
async def test_the_terminal_says_so_and_goes_back_to_its_menu(stack, monkeypatch, tmp_path):
    spoil_all_matches(monkeypatch)
    env = {"FEMHUNDRE_SERVER": stack.target, "FEMHUNDRE_TOKEN_FILE": str(tmp_path / "tokens.json")}
    words = "The server could not create the game"
    for typed in ("bots\n", "table 2\nstart\n"):
        status, out, err = await run(*FEMHUNDRE, "play", "--name", "Åse", typed=typed, **env)
        assert (status, err) == (0, "")
        _, afterwards = out.split(f"✗ {words}")
        assert "Fem hundre · Åse" in afterwards
    status, _, err = await run(*FEMHUNDRE, "play", "--queue", "--bots-after", 0, **env)
    assert (status, err.count("\n")) == (1, 1)
    assert words in err
