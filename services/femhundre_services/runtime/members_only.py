"""Keeps a replica's knowledge of who may come in up to date with the store."""

from femhundre_services.accounts.membership import mode as membership
from femhundre_services.runtime.serving.admission import Admission
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.ticks import sleep_to_tick

_POLL_SECONDS = 1


async def apply_access_settings(store: Store, settings: Settings, admission: Admission) -> None:
    """Store what the settings ask for, and take on what then holds."""
    if settings.access is not None:
        await membership.set_access(store, settings.access)
    elif settings.new_store_access == "members" and await membership.has_no_players(store):
        await membership.set_access_if_unset(store, "members")
    admission.set_members_only(await membership.is_members_only(store))


async def follow_access(store: Store, admission: Admission) -> None:
    """Another replica's start, or an import, may change it."""
    if admission.members_only:  # A Redis that comes back empty must not open the club.
        await membership.set_access_if_unset(store, "members")
    admission.set_members_only(await membership.is_members_only(store, if_unset=admission.members_only))
    await sleep_to_tick(_POLL_SECONDS)
