"""A page of another site, whose name has been pointed at this machine, gets nothing."""

import socket

import pytest
from pydantic import ValidationError

from femhundre_services.runtime.settings import Settings

SETTINGS = {
    "public_url": "https://Kort.example/spill",
    "allowed_hosts": "http://Hytta.test:81/, blåbær.test.",
}
HANDSHAKE = {
    "connection": "upgrade",
    "upgrade": "websocket",
    "sec-websocket-version": "13",
    "sec-websocket-key": "ZmVtIGh1bmRyZSBwb2VuZw==",
}


async def answers(web, host):
    """To the page, the kept player, a call and the WebSocket."""
    headers = {"host": host, "origin": f"http://{host}"}
    return [
        await web.fetch("/", headers=headers),
        await web.fetch("/kept/player", headers=headers),
        await web.fetch(
            "/femhundre.v1.LobbyService/GetPlayer", b"{}", headers | {"content-type": "application/json"}
        ),
        await web.fetch("/socket", headers=headers | HANDSHAKE),
    ]


async def test_its_own_names_its_public_address_and_the_listed_names_are_answered(gateway):
    web = await gateway(**SETTINGS)
    own = [
        "127.0.0.1:8080",
        "[::1]:8080",
        "192.0.2.7",
        "LocalHost.:80",
        "kort.localhost",
        socket.gethostname(),
    ]
    for host in [*own, "kort.example", "hytta.test:8080", "xn--blbr-roah.test"]:
        assert [answer.status for answer in await answers(web, host)] == [200, 200, 503, 101], host


async def test_any_other_name_is_refused_with_the_setting_that_adds_it(gateway):
    web = await gateway(**SETTINGS)
    for host in ("other.test", "localhost.other.test", "127.0.0.1.other.test", "x.kort.example", "["):
        for answer in await answers(web, host):
            assert (answer.status, b"FEMHUNDRE_ALLOWED_HOSTS" in answer.body) == (403, True), host


async def test_a_star_allows_every_name_and_is_no_pattern(gateway):
    assert (await (await gateway(allowed_hosts="*")).fetch("/", headers={"host": "other.test"})).status == 200
    with pytest.raises(ValidationError, match="name each host in full"):
        Settings(allowed_hosts="*.example")
