"""Which games a player is looking at. Each screen holds a short lease, which a sleeping phone lets lapse.

An open stream does not tell: a hidden tab keeps its own.
"""

from femhundre_services.runtime.process import Part
from femhundre_services.runtime.serving.receipts import digest
from femhundre_services.store import clock
from femhundre_services.store.redis.script import Script

_LOOK = Script(__package__, "look")
_RENEWALS = 3


def _key(player_id: str) -> str:
    return f"fh:{{push}}:looking:{player_id}"


class Looking(Part):
    @property
    def lease_ms(self) -> int:
        return round(self.settings.heartbeat * 1000)

    @property
    def renewal_ms(self) -> int:
        return self.lease_ms // _RENEWALS

    async def note(self, player_id: str, game_id: str, screen_id: str, *, left: bool) -> None:
        now, screen = clock.now(), f"{game_id}:{digest(screen_id)}"
        arguments = (screen, now, now if left else now + self.lease_ms, self.lease_ms)
        await self.store.run(_LOOK, [_key(player_id)], arguments, replicated=False)

    async def game_ids(self, player_id: str) -> set[str]:
        now = clock.now()
        latest = now + max(
            2 * self.lease_ms, 60_000
        )  # A later end was written before the clock was set back.
        screens = await self.store.call("ZRANGE", _key(player_id), f"({now}", latest, "BYSCORE")
        return {screen.decode().partition(":")[0] for screen in screens}
