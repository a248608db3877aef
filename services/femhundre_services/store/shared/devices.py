"""A player's devices, as their record holds them. Each has a token of its own."""

import hashlib
from collections.abc import Sequence
from datetime import UTC

from femhundre.v1.log_pb2 import DeviceRecord, PlayerRecord, SignInLinkRecord
from femhundre_services.store import clock

MOST_DEVICES = 32


def devices_of(record: PlayerRecord) -> Sequence[DeviceRecord]:
    """The devices that are signed in. A record of format 1 has one, of which only the token is stored."""
    return [DeviceRecord(token_hash=record.token_hash)] if record.token_hash else record.account.devices


def device_with(record: PlayerRecord, token_hash: str) -> DeviceRecord | None:
    for device in devices_of(record):
        if device.token_hash == token_hash:
            return device
    return None


def device_id(device: DeviceRecord) -> str:
    return hashlib.sha256(device.token_hash.encode()).hexdigest()[:12]


def set_devices(record: PlayerRecord, devices: Sequence[DeviceRecord]) -> None:
    devices, record.token_hash = list(devices), ""
    record.account.ClearField("devices")
    record.account.devices.extend(devices)


def add_device(record: PlayerRecord, device: DeviceRecord) -> None:
    """Past the limit, the oldest makes way. The first is spared: with no password it is the way back in."""
    devices = [*devices_of(record), device]
    if len(devices) > MOST_DEVICES:
        del devices[1]
    set_devices(record, devices)


def keep_only(record: PlayerRecord, device: DeviceRecord) -> None:
    """Sign out every other device, and end any sign-in link."""
    set_devices(record, [device])
    end_links(record)


def end_links(record: PlayerRecord) -> None:
    if record.account.HasField("link"):
        record.account.ClearField("link")
    for device in record.account.devices:
        device.ClearField("link")


def is_unexpired(link: SignInLinkRecord) -> bool:
    """An unset link counts as expired."""
    return clock.moment() < link.expires.ToDatetime(UTC)


def is_limited(record: PlayerRecord, device: DeviceRecord) -> bool:
    """Anyone may have used the link that it came by, so it ranks below every other way into the account.

    When those are gone, as after a move to a new phone, it is taken for the owner's.
    """
    return device.limited and (len(devices_of(record)) > 1 or is_unexpired(record.account.link))
