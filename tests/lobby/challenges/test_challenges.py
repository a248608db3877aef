import asyncio
import json

from femhundre.v1.account_pb2 import ROLE_ADMIN
from femhundre.v1.challenge_pb2 import BlocksRecord
from femhundre.v1.setup_pb2 import BOT_LEVEL_EASY, Occupant
from femhundre.v1.table_pb2 import TABLE_STATE_CLOSED, TABLE_STATE_OPEN
from femhundre_engine import Rules
from femhundre_log.wire.codec import encode_rules
from femhundre_services.lobby.challenges.calls import MOST_BLOCKS, TO_ONE_PLAYER_HOURLY
from femhundre_services.lobby.challenges.feature import BlocksBackup, Challenges
from femhundre_services.lobby.tables.records import MOST_CHALLENGES_WAITING
from femhundre_services.operations.backup.lines import backup
from femhundre_services.runtime.backup import Export
from femhundre_services.runtime.feature import Erasing
from femhundre_services.store.shared.blocks import Blocks
from tests.lobby.seating import players_at, setup_in
from tests.support import operating
from tests.support.callers import refused, rest_of
from tests.support.games import add_player, played, setup_of, store_game


async def tables_of(player):
    return list((await player.ListTables(mine=True)).tables)


async def test_a_challenge_has_the_chosen_terms_is_private_and_starts_when_it_is_accepted(
    ase, bjorn, kari, store
):
    terms = {"rules": encode_rules(Rules(target=50)), "turn_seconds": 45, "no_hints": True}
    asked = {"player_id": bjorn.id, "bots": [BOT_LEVEL_EASY], "request_id": "once", **terms}
    first, again = await asyncio.gather(ase.Challenge(**asked), ase.at(bjorn).Challenge(**asked))
    table = first.table
    assert (again.table, await tables_of(bjorn)) == (table, [table])
    assert (table.challenge, table.rematch, players_at(table)) == (True, False, [ase.id, "", bjorn.id])
    assert [seat.invited for seat in table.seats] == [False, False, True]
    assert not (await kari.ListTables()).tables
    with refused("TABLE_NOT_FOUND"):
        await kari.get_table(table)
    with refused("TABLE_NOT_FULL", "accept"):
        await ase.StartTable(table_id=table.table_id)
    with refused("ALREADY_CHALLENGED"):
        await ase.Challenge(player_id=bjorn.id)
    await bjorn.JoinTable(table_id=table.table_id)
    game_id = (await rest_of(ase.WatchTable(table_id=table.table_id)))[-1].table.game_id
    setup = await setup_in(store, game_id)
    assert {name: getattr(setup, name) for name in terms} == terms
    assert setup.private
    assert (await ase.Challenge(**asked)).table.game_id == game_id

    declined = (await ase.Challenge(player_id=bjorn.id)).table
    await bjorn.LeaveTable(table_id=declined.table_id)
    left = await ase.get_table(declined)
    assert (left.state, players_at(left), await tables_of(bjorn)) == (TABLE_STATE_CLOSED, [ase.id, ""], [])
    assert await tables_of(ase) == []
    with_room = (await ase.Challenge(player_id=bjorn.id, seats=3)).table
    await bjorn.LeaveTable(table_id=with_room.table_id)
    assert (await ase.get_table(with_room)).state == TABLE_STATE_OPEN
    withdrawn = (await ase.Challenge(player_id=bjorn.id)).table
    await ase.LeaveTable(table_id=withdrawn.table_id)
    assert ((await bjorn.get_table(withdrawn)).state, await tables_of(bjorn)) == (TABLE_STATE_CLOSED, [])

    for reason, naming, fields in [
        ("INVALID_REQUEST", "your own", {"player_id": ase.id}),
        ("PLAYER_NOT_FOUND", "", {"player_id": "0" * 32}),
        ("INVALID_REQUEST", "two players", {"player_id": kari.id, "seats": 2, "bots": [BOT_LEVEL_EASY]}),
        ("INVALID_REQUEST", "seats", {"player_id": kari.id, "seats": 1}),
        ("INVALID_REQUEST", "turn_seconds", {"player_id": kari.id, "turn_seconds": 2**31}),
    ]:
        with refused(reason, naming):
            await ase.Challenge(**fields)


async def test_a_block_declines_what_is_offered_and_looks_like_any_other_refusal(ase, bjorn, kari, store):
    ended = setup_of([Occupant(player_id=each.id, name="x") for each in (ase, bjorn)])
    ended.rules.target = 50
    await store_game(store, played(ended))
    rematch = (await ase.Rematch(game_id=ended.game_id)).table
    assert (rematch.rematch, rematch.challenge) == (True, False)
    await ase.Challenge(player_id=bjorn.id)
    karis = (await kari.Challenge(player_id=bjorn.id)).table
    for _ in range(2):
        await bjorn.SetBlock(player_id=ase.id, blocked=True)
    assert await tables_of(bjorn) == [karis]
    assert list((await bjorn.GetBlocks()).players) == [Occupant(player_id=ase.id, name="Åse")]
    await ase.LeaveTable(table_id=rematch.table_id)
    await ase.Rematch(game_id=ended.game_id)
    assert await tables_of(bjorn) == [karis]

    with refused("CHALLENGE_REFUSED") as blocked:
        await ase.Challenge(player_id=bjorn.id)
    await operating.ban(store, kari.id)
    with refused("CHALLENGE_REFUSED") as banned:
        await ase.Challenge(player_id=kari.id)
    assert blocked.value.details() == banned.value.details()
    await bjorn.SetBlock(player_id=ase.id)
    await ase.Challenge(player_id=bjorn.id)

    full = BlocksRecord(player_id=ase.id, blocked_ids=[f"{n:032x}" for n in range(MOST_BLOCKS)], revision=1)
    await Blocks(store).change(ase.id, lambda _: full)
    with refused("TOO_MANY_BLOCKS"):
        await ase.SetBlock(player_id=bjorn.id, blocked=True)


async def test_nobody_can_be_flooded_with_challenges(replica, store):
    visitor = await replica("lobby", challenges_per_player=TO_ONE_PLAYER_HOURLY + 1)
    ase, bjorn, kari = [await visitor.sign_up() for _ in range(3)]
    for _ in range(TO_ONE_PLAYER_HOURLY):
        await ase.LeaveTable(table_id=(await ase.Challenge(player_id=bjorn.id)).table.table_id)
    with refused("RATE_LIMITED", "to one player"):
        await ase.Challenge(player_id=bjorn.id)
    with refused("RATE_LIMITED", "challenges: at most"):
        await ase.Challenge(player_id=kari.id)
    for _ in range(MOST_CHALLENGES_WAITING):
        await visitor.with_token((await add_player(store))[1]).Challenge(player_id=bjorn.id)
    with refused("CHALLENGE_REFUSED"):
        await kari.Challenge(player_id=bjorn.id)


async def test_blocks_are_backed_up_and_downloaded_and_go_with_either_player(replica, store):
    visitor, process = await replica("lobby"), operating.process_on(store)
    ase, bjorn, kari = [await visitor.sign_up() for _ in range(3)]
    for blocker, blocked in [(ase, bjorn), (bjorn, ase), (bjorn, kari)]:
        await blocker.SetBlock(player_id=blocked.id, blocked=True)
    download = json.loads("".join(piece.text for piece in await rest_of(kari.DownloadAccount())))
    assert download["blockedPlayerIds"] == []
    assert bjorn.id not in json.dumps(download)
    assert await process.one(Challenges).download(ase.id) == {"blockedPlayerIds": [bjorn.id]}
    assert sum(['"blockedIds"' in line async for line in backup(process, Export())]) == 2
    saved, blocks = [each async for each in BlocksBackup(process).records(Export())], Blocks(store)

    async def load():
        return [await BlocksBackup(process).load_record(record) for record in saved]

    async def stored():
        return [await blocks.blocked_by(each.id) for each in (ase, bjorn)]

    await store.call("DEL", Blocks.key)
    assert (await load(), await load()) == ([True, True], [False, False])
    assert await stored() == [[bjorn.id], [ase.id, kari.id]]
    await operating.erase(store, ase.id)
    await process.one(Challenges).erase(Erasing([ase.id], is_first=True))
    assert await stored() == [[], [kari.id]]
    await store.call("DEL", Blocks.key)
    await load()
    assert await stored() == [[], [kari.id]]


async def test_a_search_gives_names_and_ids_and_never_goes_by_user_name(replica, store):
    visitor = await replica("lobby")
    names = ["Kari Nordmann", "karin", "Kari the banned", "Kari the erased", "Kari herself", "Ola"]
    kari, karin, banned, erased, me, ola = [await visitor.sign_up(name) for name in names]
    await operating.change(store, ola.id, lambda record: setattr(record.account, "user_name", "karis-man"))
    await operating.set_role(store, kari.id, ROLE_ADMIN)
    await operating.ban(store, banned.id)
    await operating.erase(store, erased.id)
    first = await me.FindPlayers(query=" KARI", page_size=1)
    second = await me.FindPlayers(query=" KARI", page_token=first.next_page_token)
    assert [*first.players, *second.players] == [
        Occupant(player_id=kari.id, name="Kari Nordmann"),
        Occupant(player_id=karin.id, name="karin"),
    ]
    found = [(await me.FindPlayers(query=each)).players for each in (ola.id, "karis-man", erased.id)]
    assert [[player.name for player in players] for players in found] == [["Ola"], [], []]
    with refused("INVALID_REQUEST", "query"):
        await me.FindPlayers(query="  ")
