"""Finds this machine's address on the home network, without sending anything."""

import re
import socket
from collections.abc import Iterable
from ipaddress import IPv4Address

import psutil

# Containers, virtual machines and VPNs, whose addresses a phone on the Wi-Fi cannot reach.
_VIRTUAL = re.compile("br-|bridge|cni|docker|tailscale|tap|tun|utun|vbox|veth|virbr|vm|wg")


def home_address() -> str | None:
    states = psutil.net_if_stats()
    return likeliest(
        (name, address.address)
        for name, addresses in psutil.net_if_addrs().items()
        for address in addresses
        if address.family == socket.AF_INET and name in states and states[name].isup
    )


def likeliest(addresses: Iterable[tuple[str, str]]) -> str | None:
    """Given (interface, IPv4 address) pairs, pick the address most likely to be on a home network."""
    ranked = [
        (bool(_VIRTUAL.match(name)), not address.is_private, not text.startswith("192.168."), address)
        for name, text in addresses
        if not ((address := IPv4Address(text)).is_loopback or address.is_link_local)
    ]
    return str(min(ranked)[-1]) if ranked else None
