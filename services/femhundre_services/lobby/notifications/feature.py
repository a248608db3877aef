"""All that notifications add to the server."""

import asyncio
from collections.abc import Iterable, Mapping

from femhundre_services.lobby.notifications.backup import NotificationsBackup
from femhundre_services.lobby.notifications.calls import NotificationCalls
from femhundre_services.lobby.notifications.following import Following
from femhundre_services.lobby.notifications.looking import Looking
from femhundre_services.lobby.notifications.sending import Sending
from femhundre_services.lobby.notifications.subscriptions import Subscriptions, is_signed_in
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.feature import Erasing, Feature
from femhundre_services.store.ticks import sleep_to_tick

_IDLE_SECONDS = 0.5


class Notifications(Feature):
    service = "lobby"
    calls = (NotificationCalls,)
    stores = ("fh:{push}:*",)
    backup = NotificationsBackup
    personal = (
        "Each device's address at its push service, with its keys and language. "
        "By id, what it has been told of open games, and for seconds which game they are looking at."
    )

    async def start(self) -> Iterable[Loop]:
        self.process.on_stop.push_async_callback(self.process.one(Sending).close)
        return [self._keep_notifying, self._end_signed_out]

    def _is_ours(self) -> bool:
        return self.process.replicas.holds(able=lambda replica: self.service in replica.services)

    async def _keep_notifying(self) -> None:
        """It polls, because a subscription to the wake-ups would cost every turn something."""
        following, sending = self.process.one(Following), self.process.one(Sending)
        renewal = self.process.one(Looking).renewal_ms / 1000
        # After an outage, the screens must first say again that they are looking.
        await asyncio.sleep(renewal)
        while True:
            if not self._is_ours():
                await sleep_to_tick(_IDLE_SECONDS)
            elif await Subscriptions(self.store).are_none():
                await following.end()
                await sending.send_due()  # It drops what is left of those who had subscribed.
                await sleep_to_tick(_IDLE_SECONDS)
            else:
                await following.catch_up()
                if not await sending.send_due():
                    await sleep_to_tick(renewal / 5)

    async def _end_signed_out(self) -> None:
        """Nothing is sent to them meanwhile."""
        await sleep_to_tick(4 * self.settings.heartbeat)
        if self._is_ours():
            await Subscriptions(self.store).end_signed_out()

    async def download(self, player_id: str) -> Mapping[str, object]:
        """The keys are left out: with them, whoever finds the file could read the notices."""
        player = await self.process.players.get(player_id)
        return {
            "pushSubscriptions": [
                {"deviceId": each.device_id, "endpoint": to.endpoint, "language": to.language}
                for each in await Subscriptions(self.store).of_player(player_id)
                if is_signed_in(each, player) and (to := each.subscription)
            ]
        }

    async def erase(self, erasing: Erasing) -> bool:
        subscriptions = Subscriptions(self.store)
        found = [
            each for player_id in erasing.player_ids for each in await subscriptions.of_player(player_id)
        ]
        for each in found:
            await subscriptions.end(each)
        return bool(found)
