"""All that opens or closes the club: the settings, an import and a restore."""

from collections.abc import AsyncIterator, Iterable

from femhundre.v1.export_pb2 import ClubAccess
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.backup import Backup, Export, Import
from femhundre_services.runtime.feature import Feature
from femhundre_services.store.shared.membership import (
    ACCESS_KEY,
    is_members_only,
    set_access,
    set_access_if_unset,
)
from femhundre_services.store.ticks import sleep_to_tick

_POLL_SECONDS = 1


class MembershipBackup(Backup[ClubAccess]):
    kind = ClubAccess

    async def records(self, export: Export) -> AsyncIterator[ClubAccess]:
        yield ClubAccess(members_only=await is_members_only(self.store))

    async def load(self, loading: Import) -> None:
        """An import can close a club, but never opens one."""
        loading.facts["closed_the_club"] = False
        for club in loading.spool.records(ClubAccess):
            was_open = not await is_members_only(self.store)
            if club.members_only and self.settings.access != "open":
                await set_access(self.store, "members")
                if was_open:
                    note = (
                        "The club is now for members only, as in the backup. FEMHUNDRE_ACCESS=open opens it"
                    )
                    loading.tell("closed_the_club", True, note)
            elif was_open:  # Or the invitations that its players came by would mark it as closed.
                await set_access_if_unset(self.store, "open")
            loading.on_part(None)

    async def carry_over(self, loading: Import) -> None:
        if self.settings.access or ClubAccess(members_only=True) in loading.replaced:
            await set_access(self.store, self.settings.access or "members")


class Membership(Feature):
    stores = (ACCESS_KEY,)
    backup = MembershipBackup
    personal = "Nothing."

    async def start(self) -> Iterable[Loop]:
        if self.settings.access is not None:
            await set_access(self.store, self.settings.access)
        elif self.settings.new_store_access == "members" and await self.process.players.are_none():
            await set_access_if_unset(self.store, "members")
        self.process.admission.set_members_only(await is_members_only(self.store))
        return [self._follow]

    async def _follow(self) -> None:
        """Another replica's start, or an import, may change it."""
        admission = self.process.admission
        if admission.members_only:  # A Redis that comes back empty must not open the club.
            await set_access_if_unset(self.store, "members")
        admission.set_members_only(await is_members_only(self.store, if_unset=admission.members_only))
        await sleep_to_tick(_POLL_SECONDS)
