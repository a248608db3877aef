"""The results of games with real cards, as rows in the archive that follow from the pads' logs.

They stay out of the log of results, which holds each game once and for good, because a pad can be corrected
at any time. Lists and sums add them when they are read. The rows hold no names.
"""

from functools import partial

from femhundre.v1.projection_pb2 import Tally
from femhundre_log.pad.state import PadState
from femhundre_log.pad.views import people_in
from femhundre_services.store.archive import pad_rows
from femhundre_services.store.archive.binding import write_archive
from femhundre_services.store.archive.connection import SCAN_SECONDS
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.players import Players
from femhundre_services.store.shared.results import RESULTS_CHANNEL
from femhundre_services.store.transaction import Transaction

PLAYERS_KEY = "fh:{results}:pad-players"
"""Those who may have rows. Nobody else's statistics need the archive."""
_ANYONE = "*"
_AT_ONCE = 1000


async def publish(store: Store, pad: PadState, *, over_later: bool = False) -> None:
    """It is safe to repeat, and to call with a state that is out of date."""
    if pad.has_had_result:
        pad_id, rows = pad.setup.game_id, pad_rows.rows_of(pad)
        await write_archive(store, partial(pad_rows.put, pad_id=pad_id, rows=rows, over_later=over_later))
        writing = Transaction(store, PLAYERS_KEY, frees_memory=True)  # Archiving waits for it.
        writing.write("SADD", PLAYERS_KEY, _ANYONE, *pad.members)
        writing.announce(RESULTS_CHANNEL, pad_id)
        await writing.commit()


async def note_players(store: Store) -> None:
    """Keep a Redis that is older than the archive from hiding results."""
    players = await store.archive.run(pad_rows.all_players, SCAN_SECONDS)
    for start in range(0, len(players), _AT_ONCE):
        await store.call("SADD", PLAYERS_KEY, _ANYONE, *players[start : start + _AT_ONCE])


async def has_pad_results(store: Store, player_id: str = "") -> bool:
    """Whether that player may have any or, with no id, whether anyone may."""
    return bool(await store.call("SISMEMBER", PLAYERS_KEY, player_id or _ANYONE))


async def pad_tally(store: Store, player_id: str, *, only_public: bool) -> Tally:
    if not await has_pad_results(store, player_id):
        return Tally()
    read = partial(pad_rows.sums_of_player, player_id=player_id, only_public=only_public)
    return (await store.archive.run(read)).get(player_id, Tally())


async def confirmed_tallies(store: Store, since: int, before: int) -> dict[str, Tally]:
    if not await has_pad_results(store):
        return {}
    return await store.archive.run(partial(pad_rows.confirmed_sums, since=since, before=before))


def add_sums(tally: Tally, more: Tally) -> Tally:
    for field, value in more.ListFields():
        setattr(tally, field.name, getattr(tally, field.name) + value)
    return tally


async def names_in(players: Players, pad: PadState) -> dict[str, str]:
    people = people_in(pad)
    return dict(zip(people, await players.names(people), strict=True))
