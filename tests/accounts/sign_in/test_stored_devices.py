"""A sign-in stores the new device, and not all the others again."""

import pytest

from femhundre.v1.log_pb2 import DeviceRecord
from femhundre_services.store.shared.devices import MOST_DEVICES, add_device
from femhundre_services.store.shared.player_log import PLAYERS_KEY
from femhundre_services.store.shared.players import Players, hash_token, new_token
from tests.support import operating
from tests.support.damage import damage_entry
from tests.support.games import add_player, player_records


@pytest.fixture
async def signed_in(store):
    """Each record of a player with a password who signs in many times, and the tokens."""
    player, _ = await add_player(store)
    player_id, tokens = player.player_id, [new_token() for _ in range(MOST_DEVICES + 8)]
    records = [await Players(store).get(player_id)]
    records.append(
        await operating.change(store, player_id, lambda r: setattr(r.account, "password_hash", "x" * 97))
    )
    for token in tokens:
        device = DeviceRecord(token_hash=hash_token(token), name="Firefox on Linux")
        records.append(await operating.change(store, player_id, lambda r, new=device: add_device(r, new)))
    return records, tokens


async def test_an_entry_stays_small_and_every_record_can_still_be_read(store, signed_in, femhundre):
    records, _ = signed_in
    player_id = records[0].player_id
    records.append(
        await operating.change(store, player_id, lambda r: setattr(r.account.devices[5], "name", ""))
    )
    assert records[-2].ByteSize() > 2500
    assert max([len(stored) async for _, stored in Players(store).log.entries()][4:-1]) < 200
    for _ in range(2):
        assert [record async for record in player_records(store)] == records
        assert await Players(store).log.records_of(player_id) == records
        await femhundre("archive")


async def test_other_replicas_still_notice_a_device_that_is_signed_out(store, signed_in):
    records, tokens = signed_in
    process = operating.process_on(store)
    assert await process.identities.player_of(hash_token(tokens[-1]))
    position = await process.players.log.last_position()
    await operating.change(store, records[0].player_id, lambda record: record.account.devices.pop())
    await process.identities.handle(await process.players.log.page(position, 10))
    assert await process.identities.player_of(hash_token(tokens[-1])) is None
    assert await process.identities.player_of(hash_token(tokens[-2]))


async def test_a_backup_bridges_the_entries_that_depend_on_a_damaged_one(store, signed_in, femhundre):
    await damage_entry(store, PLAYERS_KEY, 10)
    backup = (await femhundre("export", "--all")).stdout
    await femhundre("verify", "-", input=backup)
    assert hash_token(signed_in[1][-1]) in backup
