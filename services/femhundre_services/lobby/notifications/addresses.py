"""Which addresses the server may send to. A subscription's address is user input."""

import re
from collections.abc import Iterable
from typing import NamedTuple

# Far stricter than a URL, so that no HTTP client can read another host out of it than we do.
_ADDRESS = re.compile(
    r"(?P<scheme>https?)://(?P<host>[a-z0-9-]+(?:\.[a-z0-9-]+)*)(?P<port>:[0-9]{1,5})?"
    r"/[A-Za-z0-9._~%!$&'()*+,;=:@/?-]*"
)
LONGEST_ADDRESS = 2048


class Destination(NamedTuple):
    service: str
    """The entry of `push_services` that allows it."""
    origin: str


def is_address(text: str) -> bool:
    return len(text) <= LONGEST_ADDRESS and bool(_ADDRESS.fullmatch(text))


def destination_of(address: str, services: Iterable[str]) -> Destination | None:
    """None if the server must not send there. In a service, `*.` stands for any subdomain."""
    if not (parts := _ADDRESS.fullmatch(address)):
        return None
    scheme, host = parts["scheme"], parts["host"] + (parts["port"] or "")
    origin = f"{scheme}://{host}"
    for service in services:
        service_scheme, wildcard, domain = service.partition("://*")
        if origin == service or (wildcard and scheme == service_scheme and host.endswith(domain)):
            return Destination(service, origin)
    return None
