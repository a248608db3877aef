"""Finds the address that a call really comes from."""

from collections.abc import Sequence
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from urllib.parse import unquote


def _parsed(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text.strip().strip("[]"))
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def client_address(peer: str, forwarded_for: str | None, trusted: Sequence[IPv4Network | IPv6Network]) -> str:
    """The peer's own address or, where the peer is a proxy of ours, the last one that it forwards.

    `peer` is a bare address or gRPC's form of one. Only our own gateway can reach the unix socket.
    """
    if peer.startswith(("ipv4:", "ipv6:")):
        peer = unquote(peer[5:]).rpartition(":")[0]
    address = _parsed(peer)
    is_ours = peer.startswith("unix:") or (address is not None and any(address in net for net in trusted))
    if is_ours and forwarded_for:
        address = _parsed(forwarded_for.rpartition(",")[2]) or address
    return str(address or "local")


@lru_cache(maxsize=4096)
def limit_key(address: str) -> str:
    """The address that limits count by: for IPv6 its /64 network, since one household has a whole one."""
    return str(IPv6Network((address.partition("%")[0], 64), strict=False)) if ":" in address else address
