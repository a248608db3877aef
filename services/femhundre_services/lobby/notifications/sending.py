"""Examines the notices that are due, and sends those that are still news."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from importlib import import_module
from typing import TYPE_CHECKING

import structlog

from femhundre.v1.push_records_pb2 import NoticeRecord, SubscriptionRecord
from femhundre_log import LogError
from femhundre_log.table.game import Game, fold
from femhundre_services.lobby.notifications import planning, wording
from femhundre_services.lobby.notifications.addresses import Destination, destination_of
from femhundre_services.lobby.notifications.keys import ServerKeys
from femhundre_services.lobby.notifications.looking import Looking
from femhundre_services.lobby.notifications.notices import Notices, notice_id
from femhundre_services.lobby.notifications.planning import Notice, Plan
from femhundre_services.lobby.notifications.subscriptions import Subscriptions, is_signed_in, subscription_id
from femhundre_services.lobby.tables.records import TableRecords
from femhundre_services.lobby.tables.rematch import rematch_table_id
from femhundre_services.runtime.background import stop_tasks
from femhundre_services.runtime.process import Part, Process
from femhundre_services.runtime.serving.receipts import digest
from femhundre_services.runtime.telemetry import metrics
from femhundre_services.store import clock
from femhundre_services.store.errors import ArchiveUnavailable, StoreUnavailable
from femhundre_services.store.shared.indexes import is_live
from femhundre_services.store.shared.pads import PadLogs

if TYPE_CHECKING:
    from femhundre_services.lobby.notifications.web_push import WebPush

POSTS_AT_ONCE = 32
"""To each push service, so that one that hangs holds up no other."""
_PAGE, _EXAMINED_AT_ONCE, _COMMITS_AT_ONCE = 200, 4, 64
_MOST_FAILURES = 8
_IDLE_MS = 600_000
"""For how long a record is kept after its last notice, in case the same news is followed again."""
_STOP_SECONDS = 2
_log = structlog.get_logger()


def _scheduled(plan: Plan) -> NoticeRecord:
    record = copy(plan.after)
    record.due = clock.now() + (_IDLE_MS if plan.wait is None else plan.wait)
    record.idle, record.leased_until = plan.wait is None, 0
    return record


class Sending(Part):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._subscriptions, self._notices = Subscriptions(self.store), Notices(self.store)
        self._looking = process.one(Looking)
        self._posts: set[asyncio.Task[None]] = set()
        self._under_way = Counter[str]()
        self._web_push: WebPush | None = None

    async def _library(self) -> "WebPush":
        if self._web_push is None:
            module = await asyncio.to_thread(import_module, f"{__package__}.web_push")
            # Another task may have been waiting for the import too.
            settings = self.settings
            self._web_push = self._web_push or module.WebPush(settings.public_url, settings.push_timeout)
        return self._web_push

    async def close(self) -> None:
        """A post that is cut short is made again, so those under way get a moment to finish."""
        if posts := set(self._posts):
            await asyncio.wait(posts, timeout=_STOP_SECONDS)
            await stop_tasks(posts)
        if self._web_push:
            await self._web_push.close()

    async def send_due(self) -> bool:
        """Says whether more may be due."""

        async def examine(records: Iterator[NoticeRecord]) -> None:
            for record in records:
                await self._examine(record)

        shared = iter(due := await self._notices.due(_PAGE))
        workers = (examine(shared) for _ in range(_EXAMINED_AT_ONCE))
        for error in filter(None, await asyncio.gather(*workers, return_exceptions=True)):
            raise error
        return len(due) == _PAGE

    async def _examine(self, record: NoticeRecord) -> None:
        if max(record.due, record.leased_until) > clock.now():
            return  # Another replica has just taken it.
        device = await self._subscriptions.get(subscription_id(record))
        destination = device and destination_of(device.subscription.endpoint, self.settings.push_services)
        if record.idle or not (device and destination and await self._may_be_told(device)):
            await self._notices.replace(record, None)
            return
        await self._library()  # Before any lease begins, since the import may take seconds.
        plan = await self._plan(record)
        if plan.notice and self._under_way[destination.service] >= POSTS_AT_ONCE:
            plan = Plan(record, wait=self._looking.renewal_ms // 5)
        if plan.notice:
            await self._begin_post(record, plan, device, destination)
        else:
            await self._notices.replace(record, _scheduled(plan))

    async def _begin_post(
        self, record: NoticeRecord, plan: Plan, device: SubscriptionRecord, destination: Destination
    ) -> None:
        """If this replica gets the lease. It does not wait for the push service."""
        leased, post = copy(record), None
        leased.leased_until = clock.now() + round(3 * self.settings.push_timeout * 1000)
        self._under_way[destination.service] += 1
        try:
            if await self._notices.replace(record, leased):
                self._posts.add(post := asyncio.create_task(self._deliver(leased, plan, device, destination)))
                post.add_done_callback(self._posts.discard)
        finally:
            if post is None:
                self._under_way[destination.service] -= 1

    async def _may_be_told(self, device: SubscriptionRecord) -> bool:
        player = await self.process.players.get(device.player_id)
        return player is not None and is_signed_in(device, player) and not player.account.HasField("ban")

    async def _plan(self, record: NoticeRecord) -> Plan:
        """A notice is put off while the player looks, and not dropped: they may have just left."""
        seen, renewal = await self._looking.game_ids(record.player_id), self._looking.renewal_ms
        if record.subject_id in (map(rematch_table_id, seen) if record.is_table else seen):
            after = copy(record)
            after.start_known = True
            return Plan(after, wait=renewal)
        if record.is_table:
            table = await self.process.one(TableRecords).get(record.subject_id)
            return planning.for_table(record, table, clock.now(), renewal // 2) if table else Plan(record)
        if record.pad_table:
            with suppress(LogError, ArchiveUnavailable):  # It is damaged, or too old to be news.
                if pad := await self.process.event_logs(PadLogs).read(record.subject_id):
                    return planning.for_pad(record, pad.state, clock.now(), renewal // 2)
            return Plan(record)
        game = await self._live_game(record.subject_id)
        return planning.for_game(record, game, clock.now(), renewal // 2) if game else Plan(record)

    async def _live_game(self, game_id: str) -> Game | None:
        """It is folded a little at a time, since this process may serve moves too."""
        game = None
        try:
            while await is_live(self.store, game_id):
                commits = await self.process.logs.page(
                    game_id, game.version + 1 if game else 1, _COMMITS_AT_ONCE
                )
                game = fold(commits, game)
                if len(commits) < _COMMITS_AT_ONCE:
                    return game
        except LogError:
            pass  # The game service reports a damaged game.
        return None

    async def _deliver(
        self, leased: NoticeRecord, plan: Plan, device: SubscriptionRecord, destination: Destination
    ) -> None:
        assert plan.notice
        try:
            status = await self._post(leased, plan.notice, device, destination)
            outcome = _outcome_of(status)
            metrics.NOTIFICATIONS.labels(outcome).inc()
            if outcome in ("failed", "refused"):
                _log.warning("notification not sent", service=destination.service, status=status)
            if outcome == "gone":
                await self._subscriptions.end(device)
            failures = leased.failures + 1 if outcome == "failed" and leased.failures < _MOST_FAILURES else 0
            if failures:
                plan = Plan(leased, wait=self._looking.renewal_ms * 3 ** (failures - 1))

            def finished(stored: NoticeRecord | None) -> NoticeRecord:
                record = _scheduled(plan)
                record.failures = failures
                if stored and stored.nudges != leased.nudges:
                    record.due, record.idle, record.nudges = stored.due, False, stored.nudges
                return record

            await self._notices.change(notice_id(leased), finished)
        except StoreUnavailable:
            pass  # It is examined again when the lease ends.
        finally:
            self._under_way[destination.service] -= 1

    async def _post(
        self, record: NoticeRecord, notice: Notice, device: SubscriptionRecord, destination: Destination
    ) -> int:
        to = device.subscription
        if (key := await ServerKeys(self.store).get(to.server_key)) is None:
            return 410
        headers = {
            "TTL": str(notice.lasts // 1000),
            "Urgency": "high",
            # For a phone that is off, a service keeps a topic's latest message. It must not learn the game.
            "Topic": digest(f"{to.auth_secret} {record.subject_id}"),
        }
        payload = wording.payload(notice, record, to.language)
        return await (await self._library()).post(to, destination.origin, key, payload, headers)


def _outcome_of(status: int) -> str:
    """Only what has `failed` is tried again."""
    if status in (404, 410):
        return "gone"
    if status in (0, 408, 429) or status >= 500:
        return "failed"
    return "sent" if status < 300 else "refused"
