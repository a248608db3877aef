"""The stored subscriptions: at most one for a device, and one for an address."""

import hashlib

from femhundre.v1.log_pb2 import PlayerRecord
from femhundre.v1.push_records_pb2 import NoticeRecord, SubscriptionRecord
from femhundre_services.store.records import Limit, Records
from femhundre_services.store.shared.devices import device_id, devices_of
from femhundre_services.store.shared.players import Players


def subscription_id(record: SubscriptionRecord | NoticeRecord) -> str:
    return f"{record.player_id}:{record.device_id}"


def is_signed_in(record: SubscriptionRecord, player: PlayerRecord | None) -> bool:
    return player is not None and record.device_id in map(device_id, devices_of(player))


def _address_group(record: SubscriptionRecord) -> str:
    return f"address:{hashlib.sha256(record.subscription.endpoint.encode()).hexdigest()[:32]}"


class Subscriptions(Records[SubscriptionRecord]):
    kind, key, index_key = SubscriptionRecord, "fh:{push}:subscriptions", "fh:{push}:subscriptions:index"

    def index_entries(self, record: SubscriptionRecord) -> dict[str, Limit | None]:
        return {
            f"player:{subscription_id(record)}": None,
            f"{_address_group(record)}:{record.player_id}/{record.device_id}": Limit(1),
        }

    async def are_none(self) -> bool:
        return not await self.store.call("EXISTS", self.key)

    async def device_ids(self, player_id: str) -> list[str]:
        return await self.look_up(f"player:{player_id}", count=-1)

    async def of_player(self, player_id: str) -> list[SubscriptionRecord]:
        ids = [f"{player_id}:{device}" for device in await self.device_ids(player_id)]
        return list(filter(None, await self.get_many(ids)))

    async def save(self, record: SubscriptionRecord, *, replace: bool = True) -> bool:
        """Says whether the device had none. An address goes to whoever signed in on its browser last."""
        own = subscription_id(record)
        while True:
            holders = [each.replace("/", ":") for each in await self.look_up(_address_group(record))]
            before, *others = await self.get_many([own, *(each for each in holders if each != own)])
            if before == record or ((before or others) and not replace):
                return False
            for other in filter(None, others):
                await self.end(other)
            self.put(writing := self.transaction(), own, before and before.SerializeToString(), record)
            if await writing.commit():
                return before is None

    async def end(self, record: SubscriptionRecord) -> None:
        """Unless its device has subscribed anew since it was read."""
        await self.change(subscription_id(record), lambda stored: None if stored == record else stored)

    async def end_signed_out(self) -> None:
        async for page in self._pages():
            records = list(map(self.kind.FromString, page.values()))
            players = await Players(self.store).get_many([record.player_id for record in records])
            for record, player in zip(records, players, strict=True):
                if not is_signed_in(record, player):
                    await self.end(record)
