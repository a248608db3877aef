"""A pad that is made and read with no server."""

import math

from femhundre.v1.pad_pb2 import EnterPadRoundRequest
from femhundre.v1.setup_pb2 import GameSetup
from femhundre_log.pad.decider import SERVER, decide, start
from femhundre_services.operations.in_process import operator_client
from femhundre_services.store.event_logs.moving import move_idle
from femhundre_services.store.shared.pads import PadLogs
from tests.support import operating
from tests.support.games import add_player
from tests.support.waiting import eventually


def points(*each):
    return {"scores": [{"points": value} for value in each]}


async def store_pad(store, *totals):
    """An ended pad of Kari and a guest, in the archive, made with no server."""
    (kari, _), pads, pad_id = await add_player(store, "Kari"), PadLogs(store), "b" * 32
    await pads.open(
        start(GameSetup(game_id=pad_id, seats=[kari, {"name": "=Per"}], private=True), 1, kari.player_id)
    )
    cards = {"scores": [{"cards": {"laid": ["K"] * 3}}, {"points": -5}], "went_out": 0}
    for number, written in enumerate((cards, points(*totals)), 1):
        request = EnterPadRoundRequest(round=number, written=written)
        await pads.change(pad_id, lambda pad, request=request: decide(pad, SERVER, request))
    await store.call("DEL", pads.keys.due)
    await move_idle(pads, math.inf)
    return kari.player_id


async def wins_of(store, player_id):
    return (await operator_client(operating.process_on(store)).stats(player_id)).wins


async def archive_all(store):
    async def is_done():
        await move_idle(pads, math.inf)
        return not await pads.ids_in_redis()

    pads = PadLogs(store)
    await eventually(is_done)
