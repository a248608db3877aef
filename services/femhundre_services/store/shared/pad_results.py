"""The results of games with real cards, as rows in the archive that follow from the pads' logs.

They stay out of the log of results, which holds each game once and for good, because a pad can be corrected
at any time. Lists and sums add them when they are read. The rows hold no names. Each player's sums
are copied to Redis, so that statistics can be read while the archive is down.
"""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

from google.protobuf.message import DecodeError

from femhundre.v1.projection_pb2 import PadTallies, Tally
from femhundre_log.pad.state import PadState
from femhundre_log.pad.views import people_in
from femhundre_services.store.archive import pad_rows
from femhundre_services.store.archive.binding import write_archive
from femhundre_services.store.archive.connection import SCAN_SECONDS
from femhundre_services.store.archive.schema import PAD_RESULTS
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.players import Players
from femhundre_services.store.shared.results import RESULTS_CHANNEL
from femhundre_services.store.transaction import Transaction

PLAYERS_KEY = "fh:{results}:pad-players"
"""The PadTallies of each player who has rows."""
_ANYONE = "*"
"""This field changes after any row has."""
_AT_ONCE = 500


async def publish(store: Store, pad: PadState, *, over_later: bool = False) -> None:
    """It is safe to repeat, and to call with a state that is out of date."""
    if pad.has_had_result:
        pad_id, rows = pad.setup.game_id, pad_rows.rows_of(pad)
        await write_archive(store, partial(pad_rows.put, pad_id=pad_id, rows=rows, over_later=over_later))
        await _copy_sums(store, [*pad.members, *pad.withdrawn])


async def _copy_sums(store: Store, player_ids: Sequence[str]) -> None:
    """Redis is read before the archive, so sums that are out of date never replace later ones."""
    while True:
        _, *stored = await store.call("HMGET", PLAYERS_KEY, _ANYONE, *player_ids)
        sums = await store.archive.run(partial(pad_rows.statistics, player_ids=player_ids), SCAN_SECONDS)
        writing = Transaction(store, PLAYERS_KEY, frees_memory=True)  # Archiving waits for it.
        revision = secrets.token_hex(8)
        for player_id, before in zip(player_ids, stored, strict=True):
            (tallies := sums.get(player_id, PadTallies())).revision = revision
            writing.expect(PLAYERS_KEY, player_id, before)
            writing.write("HSET", PLAYERS_KEY, player_id, tallies.SerializeToString())
        writing.write("HSET", PLAYERS_KEY, _ANYONE, revision)
        writing.announce(RESULTS_CHANNEL, revision)
        if await writing.commit():
            return


async def players_with_wrong_sums(store: Store) -> list[str]:
    """Those whose sums in Redis do not follow from the rows. That includes any that are being written."""
    known = {each.decode() for each in await store.call("HKEYS", PLAYERS_KEY)} - {_ANYONE}
    players, wrong = iter(known.union(await store.archive.run(pad_rows.all_players, SCAN_SECONDS))), []
    while some := list(islice(players, _AT_ONCE)):
        sums = await store.archive.run(partial(pad_rows.statistics, player_ids=some), SCAN_SECONDS)
        for player_id, stored in zip(some, await store.call("HMGET", PLAYERS_KEY, *some), strict=True):
            if not _holds(stored, sums.get(player_id, PadTallies())):
                wrong.append(player_id)
    return wrong


def _holds(stored: bytes | None, right: PadTallies) -> bool:
    with suppress(DecodeError):
        (tallies := PadTallies.FromString(stored or b"")).ClearField("revision")
        return stored is not None and tallies == right
    return False


async def mend_sums(store: Store) -> None:
    """Redis may be older than the archive, or newer."""
    if not await has_pad_results(store) and await store.archive.count(PAD_RESULTS):
        await note_change(store)
    wrong = iter(await players_with_wrong_sums(store))
    while some := list(islice(wrong, _AT_ONCE)):
        await _copy_sums(store, some)


async def note_change(store: Store) -> None:
    """For whoever changes rows other than by `publish`."""
    await _copy_sums(store, [])


async def revision_of_rows(store: Store) -> bytes | None:
    """What has been read from the rows holds for as long as this stays the same. None if there are none."""
    revision: bytes | None = await store.call("HGET", PLAYERS_KEY, _ANYONE)
    return revision


async def has_pad_results(store: Store, player_id: str = "") -> bool:
    """Whether that player may have any or, with no id, whether anyone may."""
    return bool(await store.call("HEXISTS", PLAYERS_KEY, player_id or _ANYONE))


async def pad_tally(store: Store, player_id: str, *, only_public: bool) -> Tally:
    tallies = PadTallies.FromString(await store.call("HGET", PLAYERS_KEY, player_id) or b"")
    return tallies.public if only_public else tallies.own


def add_sums(tally: Tally, more: Tally) -> Tally:
    for field, value in more.ListFields():
        setattr(tally, field.name, getattr(tally, field.name) + value)
    return tally


async def names_in(players: Players, pad: PadState) -> dict[str, str]:
    people = people_in(pad)
    return dict(zip(people, await players.names(people), strict=True))
