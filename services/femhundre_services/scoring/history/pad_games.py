"""Lists the ended games with real cards. Rows find them, and the pad's log gives each result."""

from collections.abc import Collection
from contextlib import suppress
from functools import partial

from femhundre.v1.result_pb2 import GameResult
from femhundre_log import LogError
from femhundre_log.pad.views import result_of
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.privacy import may_learn_of, may_learn_of_all
from femhundre_services.scoring.history.listing import place_of, split_place
from femhundre_services.store.archive import pad_rows
from femhundre_services.store.shared.game_results import Kind
from femhundre_services.store.shared.pad_results import has_pad_results, names_in
from femhundre_services.store.shared.pads import PadLogs


async def newest_pads(
    process: Process, call: Call, player_id: str, kinds: Collection[Kind], since: int, below: str, count: int
) -> list[tuple[str, str]]:
    """The ids of those that the caller may learn of, each after its place, the last to end first."""
    if not await has_pad_results(process.store, player_id):
        return []
    viewer_id = None if may_learn_of_all(call, player_id) else call.player_id
    query = partial(
        pad_rows.newest,
        kinds=kinds,
        since=since,
        below=split_place(below),
        count=count,
        player_id=player_id,
        viewer_id=viewer_id,
    )
    return [(place_of(time, at), pad_id) for time, at, pad_id in await process.store.archive.run(query)]


async def pad_result(process: Process, call: Call, pad_id: str, player_id: str = "") -> GameResult | None:
    """None if the log is damaged, or has moved on from the rows that listed it."""
    with suppress(LogError):
        if log := (await process.event_logs(PadLogs).find(pad_id)).log:
            pad = log.state
            if may_learn_of(call, pad.setup) and (not player_id or player_id in pad.members):
                return result_of(pad, await names_in(process.players, pad))
    return None
