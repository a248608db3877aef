"""Compares a live projection of a stream with a draft, entry by entry, while the live one moves on."""

from femhundre_services.scoring.ratings.tallies import Tallies
from femhundre_services.store.projections.consumer import Consumer, P, Problem, Report, read_batches
from femhundre_services.store.projections.projection import CHECKPOINT_FIELD, Checkpoint
from femhundre_services.store.redis.script import Script

_SCAN = Script(__package__, "scan")
_HASH, _SORTED_SET = ("HSCAN", "HLEN", "HMGET"), ("ZSCAN", "ZCARD", "ZMSCORE")


async def compare(live: P, consumer: Consumer[P], differs: Report) -> None:
    """The consumer's draft is brought to the live checkpoint for each page, so lag is no difference."""
    store, draft = live.store, consumer.projection
    for live_key, draft_key in zip(live.keys, draft.keys, strict=True):
        is_hash = live_key == live.keys[0]
        scan, size_of, look_up = _HASH if is_hash else _SORTED_SET
        cursor = None
        while cursor != b"0":
            stored, size, cursor, page = await store.run(
                _SCAN, [live.keys[0], live_key], [scan, size_of, cursor or 0]
            )
            if not await _reaches(consumer, Checkpoint.parse(stored).position):
                return differs(Problem("index", live.keys[0], "its checkpoint does not fit its log"))
            found = dict(zip(page[::2], page[1::2], strict=True))
            found.pop(CHECKPOINT_FIELD.encode(), None)
            expected = await store.call(look_up, draft_key, *found) if found else []
            for (member, value), right in zip(found.items(), expected, strict=True):
                # Redis spells a score in more than one way, by command and by encoding.
                if value != right and (is_hash or right is None or float(value) != float(right)):
                    cause = f"an entry in the {live_key.rpartition(':')[2]} does not follow from the results"
                    owner = member.decode(errors="replace").partition(":")[0]
                    is_players = isinstance(live, Tallies)
                    differs(
                        Problem("player", owner, cause) if is_players else Problem("index", live_key, cause)
                    )
        if size != (right_size := await store.call(size_of, draft_key)):
            differs(Problem("index", live_key, f"it has {size} entries, and the results give {right_size}"))


async def _reaches(consumer: Consumer[P], position: int) -> bool:
    """Bring the draft to a position. It stops short if that entry has been removed, and later ones follow."""
    await consumer.projection.renew_draft()
    await consumer.catch_up(position)
    ((checkpoint, lag, _),) = await read_batches([consumer.projection], size=0)
    return checkpoint.position == position or (checkpoint.position < position and lag > 0)
