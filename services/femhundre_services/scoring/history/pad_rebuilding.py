"""Makes the rows of the pads' results again from their logs, or compares them."""

from contextlib import suppress
from functools import partial

from femhundre_log import LogError
from femhundre_log.pad.state import PadState
from femhundre_services.store.archive import pad_rows
from femhundre_services.store.archive.binding import write_archive
from femhundre_services.store.archive.connection import SCAN_SECONDS
from femhundre_services.store.archive.finding import is_bound
from femhundre_services.store.event_logs.moving import catch_up_with_archive
from femhundre_services.store.projections.projection import Problem, Report
from femhundre_services.store.shared.pad_results import (
    mend_sums,
    note_change,
    players_with_wrong_sums,
    publish,
)
from femhundre_services.store.shared.pads import PadLogs


async def rebuild_pad_rows(pads: PadLogs, unreadable: Report, differs: Report | None) -> None:
    store, with_rows = pads.store, set[str]()
    if has_archive := await is_bound(store):
        with_rows.update(await store.archive.run(pad_rows.all_ids, SCAN_SECONDS))
        if differs is None:
            await catch_up_with_archive(pads)
    for pad_id in sorted({*await pads.all_ids(), *with_rows}):
        try:
            pad = await _state(pads, pad_id)
        except LogError:
            unreadable(Problem("pad", pad_id, "its log is damaged"))
            continue
        while (pad_id in with_rows or (pad and pad.has_had_result)) and not await _agrees(pads, pad_id, pad):
            if differs is None:
                await _replace(pads, pad_id, pad)
            # A pad keeps its due time until its rows are written, so lag is no difference.
            is_due = await store.call("ZSCORE", pads.keys.due, pad_id) is not None
            before, pad = pad, await _state(pads, pad_id)
            if (before and before.version) == (pad and pad.version):
                if differs and not is_due and not await _agrees(pads, pad_id, pad):
                    differs(Problem("pad", pad_id, "its rows do not follow from its log"))
                break
    if has_archive and differs is None:
        await mend_sums(store)
    elif has_archive and differs:
        await _compare_sums(pads, differs)


async def _compare_sums(pads: PadLogs, differs: Report) -> None:
    """A pad is due until its players' sums are written too."""
    lagging = await _due_players(pads)
    if wrong := set(await players_with_wrong_sums(pads.store)):
        lagging |= await _due_players(pads)
        for player_id in sorted(wrong.intersection(await players_with_wrong_sums(pads.store)) - lagging):
            differs(Problem("player", player_id, "their statistics do not follow from their pads"))


async def _due_players(pads: PadLogs) -> set[str]:
    players = set[str]()
    for pad_id in await pads.store.call("ZRANGE", pads.keys.due, 0, -1):
        with suppress(LogError):
            if pad := await _state(pads, pad_id.decode()):
                players.update(pad.members, pad.withdrawn)
    return players


async def _state(pads: PadLogs, pad_id: str) -> PadState | None:
    log = (await pads.find(pad_id)).log
    return log.state if log else None


async def _agrees(pads: PadLogs, pad_id: str, pad: PadState | None) -> bool:
    stored = await pads.store.archive.run(partial(pad_rows.stored_rows, pad_id=pad_id))
    return stored == pad_rows.rows_of(pad)


async def _replace(pads: PadLogs, pad_id: str, pad: PadState | None) -> None:
    if pad and pad.has_had_result:
        await publish(pads.store, pad, over_later=True)
    else:
        await write_archive(
            pads.store, partial(pad_rows.put, pad_id=pad_id, rows=pad_rows.rows_of(None), over_later=True)
        )
        await note_change(pads.store)
