"""Turns a URL into a redis-py client with our policies rather than its defaults."""

import re
from typing import Any
from urllib.parse import parse_qs, urlsplit

from redis.asyncio import Redis, RedisCluster
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisClusterException

from femhundre_services.store.errors import OperatorError

Client = Redis | RedisCluster

_SCHEMES = ("redis", "rediss", "unix", "redis+cluster", "rediss+cluster")
# redis-py needs these replies parsed to find its way round a Cluster.
_PARSED_REPLIES = ("CLUSTER", "COMMAND", "CONFIG", "INFO")
_HOSTS = re.compile(r"(?P<before>[^/]*//(?:[^/?#]*@)?)(?P<hosts>[^/?#]*)(?P<after>.*)", re.DOTALL)


def address_of(url: str) -> str:
    """The part of a URL that is safe to print: no password."""
    rest = re.split(r"[?&]password=", url.rpartition("://")[2])[0]
    return rest.rpartition("@")[2].partition("?")[0]


def seeds_of(url: str) -> list[str]:
    """One URL for each of the hosts that a Cluster's URL may list, with commas between them."""
    parts = _HOSTS.fullmatch(url)
    return [parts["before"] + host + parts["after"] for host in parts["hosts"].split(",")] if parts else [url]


def _refuse_misread_parts(url: str) -> None:
    """redis-py skips what it cannot read, and would then use another server or database."""
    parts = urlsplit(url)
    query = parse_qs(parts.query)
    if parts.scheme == "unix":
        if parts.hostname not in (None, "localhost"):
            raise ValueError("a socket's path needs three slashes, as in unix:///run/redis.sock")
    elif "@" in parts.path + parts.fragment or "@" in parts.query.partition("=")[0]:
        raise ValueError("percent-encode the password")
    elif not (database := re.fullmatch(r"/*([0-9]*)/*", parts.path)):
        raise ValueError("the database must be a number, as in redis://host/4")
    elif database[1] and query.get("db", [database[1]]) != [database[1]]:
        raise ValueError("it names two databases")
    if parts.fragment:
        raise ValueError("what follows # would be ignored: percent-encode a # in the password")
    if unwanted := {"decode_responses", "encoding"} & query.keys():
        raise ValueError(f"leave out the option {min(unwanted)}, since games are stored as bytes")
    if len(query) < len([pair for pair in parts.query.split("&") if pair]):
        raise ValueError("each option after ? must stand once, as NAME=VALUE")


def url_at(url: str, address: str) -> str:
    """The URL of the one server at `HOST:PORT`, with all else kept. With no address, it is unchanged."""
    parts = _HOSTS.fullmatch(url)
    if not (address and parts):
        return url
    if url.startswith("unix:"):
        return f"redis://{address}"
    return parts["before"].replace("+cluster:", ":", 1) + address + parts["after"]


def make_client(url: str, *, cluster: bool, timeout: float) -> Client:
    """A client that speaks RESP2, leaves replies unparsed and never repeats a command by itself."""
    scheme, _, rest = url.partition("://")
    if (scheme := scheme.lower()) not in _SCHEMES:
        raise OperatorError(f"The Redis URL must begin with one of {', '.join(s + '://' for s in _SCHEMES)}")
    url = f"{scheme.removesuffix('+cluster')}://{rest}"
    options: dict[str, Any] = {
        "protocol": 2,
        "retry": Retry(NoBackoff(), 0),
        "socket_timeout": timeout,
        "socket_connect_timeout": timeout,
        "max_connections": 2000,  # A replica may hold two subscriptions for each of 512 partitions.
    }
    try:
        _refuse_misread_parts(url)
        client = (
            RedisCluster.from_url(url, require_full_coverage=False, dynamic_startup_nodes=False, **options)
            if cluster or scheme.endswith("+cluster")
            else Redis.from_url(url, **options)
        )
    except (RedisClusterException, TypeError, ValueError) as error:
        # redis-py quotes what it took for the port, which may be a piece of the password.
        cause = "check the port, and percent-encode the password" if "Port" in str(error) else error
        raise OperatorError(f"The Redis URL is malformed: {cause}") from None
    for command in list(client.response_callbacks):
        if not str(command).startswith(_PARSED_REPLIES):
            del client.response_callbacks[command]
    return client
