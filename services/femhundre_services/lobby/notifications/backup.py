"""The server's keys and the subscriptions in a backup, so that notifications go on after a restore."""

from collections.abc import AsyncIterator

from femhundre.v1.export_pb2 import ExportLine
from femhundre.v1.push_records_pb2 import PushRecord
from femhundre_services.lobby.notifications.calls import malformed
from femhundre_services.lobby.notifications.keys import ServerKeys, is_key_pair
from femhundre_services.lobby.notifications.notices import Notices
from femhundre_services.lobby.notifications.subscriptions import Subscriptions, is_signed_in, subscription_id
from femhundre_services.runtime.backup import Backup, Export, Import, Progress
from femhundre_services.store import clock


class NotificationsBackup(Backup[PushRecord]):
    kind, name = PushRecord, "push_records"

    @staticmethod
    def fault_in(record: PushRecord) -> str:
        if record.HasField("key"):
            return "" if is_key_pair(record.key) else "a push key needs a private key and its public key"
        error = malformed(record.subscription.subscription)
        return f"a subscription is not sound: {error.message}" if error else ""

    @staticmethod
    def progress_in(line: ExportLine) -> Progress | None:
        return Progress("push keys", line.push.key.public_key, 1) if line.push.HasField("key") else None

    async def records(self, export: Export) -> AsyncIterator[PushRecord]:
        devices = {subscription_id(each): each async for each in Subscriptions(self.store).scan()}
        for key in sorted(await ServerKeys(self.store).all(), key=lambda key: key.public_key):
            yield PushRecord(key=key)
        for _, device in sorted(devices.items()):
            if is_signed_in(device, await self.process.players.get(device.player_id)):
                yield PushRecord(subscription=device)

    async def load(self, loading: Import) -> None:
        """A report on a file with none does not mention them."""
        for record in loading.spool.records(PushRecord):
            loading.count(self.name, await self.load_record(record))

    async def load_record(self, record: PushRecord, *, replace: bool = False) -> bool:
        key, device = record.key, record.subscription
        if record.HasField("key"):
            return await ServerKeys(self.store).change(key.public_key, lambda stored: stored or key) is key
        if not is_signed_in(device, await self.process.players.get(device.player_id)):
            return False
        if is_new := await Subscriptions(self.store).save(device, replace=replace):
            await Notices(self.store).nudge_open_games(device.player_id, device.device_id, since=clock.now())
        return is_new

    async def carry_over(self, loading: Import) -> None:
        """The browsers still have the subscriptions that they made last, whatever the backup says."""
        for record in loading.replaced_records(PushRecord):
            await self.load_record(record, replace=True)
