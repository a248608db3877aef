"""One caller's way through the activity streams: the entries that they may see, a page at a time."""

from collections.abc import Collection

from femhundre.v1 import activity_pb2 as pb
from femhundre.v1 import activity_records_pb2 as stored
from femhundre.v1.errors_pb2 import FIELD_MALFORMED, ErrorReason
from femhundre.v1.setup_pb2 import GameSetup
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.runtime.process import Part, Process
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.privacy import may_learn_of, may_learn_of_all
from femhundre_services.runtime.serving.reads import give_way, giving_way
from femhundre_services.scoring.activity.cursors import CursorSeal
from femhundre_services.store.shared.activity import ActivityLog, Cursor, CursorLost
from femhundre_services.store.shared.game_results import is_private
from femhundre_services.store.shared.setups import Setups

_KINDS = {
    stored.HAPPENING_GAME_STARTED: pb.ACTIVITY_KIND_GAME_STARTED,
    stored.HAPPENING_TURN_BEGAN: pb.ACTIVITY_KIND_TURN_BEGAN,
    stored.HAPPENING_ROUND_ENDED: pb.ACTIVITY_KIND_ROUND_ENDED,
    stored.HAPPENING_GAME_ENDED: pb.ACTIVITY_KIND_GAME_ENDED,
}
_READ_AT_ONCE = 20  # Redis gives so many of each partition in one step, during which no move is stored.
_MOST_READS = 25


def _lost() -> ApiError:
    message = (
        "The cursor is too old, cut short, from another server or from before a restore. "
        'Start again after "now", and list the games to see how they stand'
    )
    return ApiError(ErrorReason.HISTORY_CHANGED, message)


def _entry(record: stored.ActivityRecord, setup: GameSetup | None, cursor: str) -> pb.ActivityEntry:
    entry = pb.ActivityEntry(
        cursor=cursor,
        game_id=record.game_id,
        kind=_KINDS[record.kind],
        version=record.version,
        round=record.round,
        totals=record.totals,
        setup=setup,
        private=setup is None or is_private(setup),
    )
    entry.time.FromMilliseconds(record.time)
    if record.kind == stored.HAPPENING_TURN_BEGAN:
        entry.seat = record.seat
        if record.deadline:
            entry.deadline.FromMilliseconds(record.deadline)
    elif record.kind == stored.HAPPENING_GAME_ENDED:
        entry.MergeFrom(pb.ActivityEntry(end_reason=record.end, places=record.places, winners=record.winners))
    return entry


class ActivitySource(Part):
    """What a process's readers share."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.log, self.setups = ActivityLog(process.store), Setups(process.logs)

    async def reader(self, after: str, call: Call) -> "Reader":
        seal = await CursorSeal.of(self.store)
        if after == "now":
            return Reader(self, call, seal, await self.log.newest())
        try:
            return Reader(self, call, seal, seal.parse(after) if after else None)
        except ValueError:
            message = 'after must be a whole cursor of the activity, "now", or empty'
            raise invalid("after", FIELD_MALFORMED, message) from None
        except CursorLost:
            raise _lost() from None


class Reader:
    def __init__(self, source: ActivitySource, call: Call, seal: CursorSeal, after: Cursor | None) -> None:
        self._source, self._call, self._seal, self._cursor = source, call, seal, after
        self.is_caught_up = False

    def cursor(self) -> str:
        """After the last page, and after whatever that passed over."""
        assert self._cursor is not None
        return self._seal.text(self._cursor, salted=True)

    async def page(self, size: int, partitions: Collection[int] | None = None) -> list[pb.ActivityEntry]:
        """One call looks at only so many entries, so the page may come out short."""
        shown: list[pb.ActivityEntry] = []
        for _ in range(_MOST_READS):
            try:
                found = await self._source.log.read(self._cursor, _READ_AT_ONCE, partitions)
            except CursorLost:
                raise _lost() from None
            self._cursor, self.is_caught_up = found.start, False
            async for activity in giving_way(found.entries):
                after, record = self._cursor.after(activity), activity.record
                if record.kind in _KINDS:
                    setup = await self._source.setups.get(record.game_id)
                    if may_learn_of(self._call, setup) if setup else may_learn_of_all(self._call):
                        if len(shown) == size:
                            return shown
                        shown.append(_entry(record, setup, self._seal.text(after)))
                self._cursor = after
            if not found.has_more:
                self.is_caught_up = True
                break
            await give_way()
        return shown
