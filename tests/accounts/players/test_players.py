import asyncio
from dataclasses import replace

from tests.support.callers import refused, rest_of
from tests.support.games import player_records

TOKEN = "a token of the client's own choice".replace(" ", "-")


async def test_a_name_is_normalised_in_any_script_and_known_on_every_replica(pair):
    names = {"  A\u030ase   Marie ": "Åse Marie", "王小明": "王小明", "ø" * 40: "ø" * 40, "<b>": "<b>"}
    for given, stored in names.items():
        user = await pair[0].sign_up(given)
        assert (await user.at(pair[1]).GetPlayer()).player.name == stored


async def test_a_bad_name_or_token_is_refused_with_the_cause(ase):
    for name, cause in {
        "": "empty",
        " ": "empty",
        "x" * 41: "40",
        "a\x1b[2J": "U+001B",
        "a\u202e": "U+202E",
    }.items():
        for call in (ase.CreatePlayer, ase.RenamePlayer):
            with refused("INVALID_REQUEST", cause):
                await call(name=name)
    for token in ("short", "x" * 257, "å" * 32, "x" * 32 + "\n"):
        with refused("INVALID_REQUEST", "token"):
            await ase.CreatePlayer(name="Kari", token=token)
        with refused("INVALID_REQUEST", "token"):
            await ase.ReplaceToken(token=token)


async def test_signing_up_with_one_token_on_two_replicas_makes_one_player(pair, store):
    answers = await asyncio.gather(*(lobby.CreatePlayer(name="Åse", token=TOKEN) for lobby in pair * 3))
    (record,) = [record async for record in player_records(store)]
    assert {answer.player.player_id for answer in answers} == {record.player_id}
    assert TOKEN.encode() not in record.SerializeToString()
    with refused("TOKEN_TAKEN"):
        await pair[0].CreatePlayer(name="Bjørn", token=TOKEN)


async def test_a_new_name_shows_at_once_on_another_replica(pair, ase):
    await ase.at(pair[1]).GetPlayer()
    await ase.RenamePlayer(name="Åsa")
    assert (await ase.at(pair[1]).GetPlayer()).player.name == "Åsa"


async def test_replacing_a_token_ends_its_calls_and_open_streams_on_another_replica(pair, ase):
    elsewhere = ase.at(pair[1])
    watch = elsewhere.WatchTable(table_id=(await ase.create_table()).table_id)
    await watch.read()
    ticket = await elsewhere.queue()
    renewed = replace(elsewhere, token=(await ase.ReplaceToken()).token)
    for stream in (watch, ticket):
        with refused("TOKEN_INVALID"):
            await rest_of(stream)
    with refused("TOKEN_INVALID"):
        await elsewhere.CreateTable()
    assert (await renewed.GetPlayer()).player.player_id == ase.id


async def test_an_old_token_can_only_repeat_its_own_replacement(pair, ase, bjorn):
    for lobby in pair:
        assert (await ase.at(lobby).ReplaceToken(token=TOKEN)).token == TOKEN
    for token in ("", TOKEN + "2", bjorn.token):
        with refused("TOKEN_INVALID"):
            await ase.ReplaceToken(token=token)
    for used in (ase.token, TOKEN, bjorn.token):
        with refused("TOKEN_TAKEN"):
            await replace(ase, token=TOKEN).ReplaceToken(token=used)
    with refused("TOKEN_TAKEN"):
        await ase.CreatePlayer(name="Åse", token=ase.token)
    with refused("TOKEN_MISSING"):
        await pair[0].ReplaceToken()


async def test_a_rename_does_not_undo_a_replacement_made_at_the_same_time(pair, ase):
    renaming = [ase.at(pair[1]).RenamePlayer(name=f"Åse {number}") for number in range(5)]
    await asyncio.gather(*renaming, ase.ReplaceToken(token=TOKEN), return_exceptions=True)
    assert (await replace(ase, token=TOKEN).GetPlayer()).player.player_id == ase.id
    with refused("TOKEN_INVALID"):
        await ase.at(pair[1]).GetPlayer()
