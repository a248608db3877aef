"""Members are found through an index, which gives what a look at every player would."""

import asyncio
import random

import pytest

from femhundre_services.accounts.members.feature import Members
from femhundre_services.operations.in_process import operator_client
from femhundre_services.store.shared.player_index import folded, position_of
from femhundre_services.store.shared.players import Players
from tests.support import operating
from tests.support.games import add_player
from tests.support.indexes import records_read

FIRST = ("Åse", "Øystein", "Ære", "KARI", "Ola", "Straße", "ﬁnn")
LAST = ("Nordmann", "Nordahl", "Ås", "Mann")


@pytest.fixture
async def records(store):
    dice = random.Random(0)
    names = [f"{dice.choice(FIRST)} {dice.choice(LAST)} {n}" for n in range(120)]
    ids = [who.player_id for who, _ in await asyncio.gather(*(add_player(store, name) for name in names))]
    await asyncio.gather(*(operating.set_role(store, player_id) for player_id in ids[:9]))
    await asyncio.gather(*(operating.ban(store, player_id) for player_id in ids[6:20]))
    await operating.change(store, ids[30], lambda record: setattr(record.account, "user_name", "Hemmelig"))
    await operating.rename(store, ids[31], "Zelda")
    return await Players(store).get_many(ids)


async def found(store, **filters):
    members = operator_client(operating.process_on(store)).admin.members(**filters)
    return [member.player_id async for member in members]


async def test_every_search_gives_the_matching_players_in_order_also_after_an_upgrade(store, records):
    async def check(query, admins=False, banned=False):
        right = [
            record.player_id
            for record in sorted(records, key=position_of)
            if any(folded(query) in folded(name) for name in (record.name, record.account.user_name))
            and (not admins or record in records[:9])
            and (not banned or record in records[6:20])
        ]
        assert await found(store, query=query, admins=admins, banned=banned, page_size=7) == right, query

    for query in ("", "Å", "ann", "STRASSE", "finn  nordahl", "a nordmann 1", "mmel", "zel", " 31", "nobody"):
        await check(query)
    await check("", admins=True)
    await check("nord", banned=True)
    await check("", admins=True, banned=True)
    player_id = records[50].player_id
    for query in (player_id, f"#{player_id[:8]}", player_id[:8].upper()):
        assert await found(store, query=query) == [player_id]

    await store.call("DEL", Players.index_key)
    await operating.process_on(store).one(Members).upgrade()
    await check("")
    await check("ann", banned=True)


async def test_a_search_reads_little_more_than_it_finds(store, records):
    admin = operator_client(operating.process_on(store)).admin
    for filters, most in [
        ({}, 6),
        ({"query": "zeld"}, 1),
        ({"query": "n"}, 12),
        ({"query": records[0].player_id[:8]}, 1),
        ({"banned": True}, 6),
    ]:
        with records_read(Players) as read:
            await anext(aiter(admin.members(page_size=5, **filters)))
        assert 0 < len(read) <= most, filters


async def test_an_erased_player_leaves_nothing_in_the_index_and_is_found_only_by_id(store):
    player_id = (await add_player(store, "Åse"))[0].player_id
    await operating.erase(store, player_id)
    assert not await store.call("EXISTS", Players.index_key)
    assert (await found(store), await found(store, query=player_id)) == ([], [player_id])
