"""What the gateway answers by itself."""

import io
import json
import ssl
from http.client import HTTPSConnection

import pytest
import segno
import trustme

from femhundre_services.gateway import serving
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.errors import OperatorError
from tests.support.waiting import eventually


async def test_the_page_is_served_under_a_policy_that_allows_only_its_own_files(gateway):
    web = await gateway()
    page = await web.fetch("/")
    policy = page.getheader("content-security-policy")
    assert b"<title>Fem hundre</title>" in page.body
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


@pytest.mark.parametrize("path", ["/nothing", "/../__init__.py", "/%2e%2e/__init__.py", "/art/.."])
async def test_nothing_outside_the_pages_folder_is_served(gateway, path):
    assert (await (await gateway()).fetch(path)).status == 404


async def test_a_link_with_an_escaped_hash_or_a_sentences_end_leads_to_the_page(gateway):
    web = await gateway()
    for path, page in {
        "/%23/join/K7QF-2MXW?utm_source=x": "../../#/join/K7QF-2MXW",
        "/%23%2Frules": "./#/rules",
        "/).": "./#/",
        "/%23//other.example": "../../#//other.example",
    }.items():
        assert (await web.fetch(path)).getheader("location") == page


async def test_a_link_is_drawn_as_a_qr_code_unless_it_is_too_long(gateway):
    web, link = await gateway(), b"http://192.0.2.7:8080/#/rules"
    segno.make_qr(link, mask=2).save(image := io.BytesIO(), kind="png")
    assert (await web.fetch("/qr-code", link)).body == image.getvalue()
    assert [(await web.fetch("/qr-code", b"x" * size)).status for size in (0, 600, 601)] == [200, 200, 413]


async def test_health_and_the_public_address_need_no_service(gateway):
    web = await gateway(public_url="http://192.0.2.7:8080")
    assert (await web.fetch("/healthz")).status == 200
    settings = json.loads((await web.fetch("/settings.json")).body)
    assert settings["publicUrl"] == "http://192.0.2.7:8080"
    assert {"name": "hand_size", "default": 7, "min": 5, "max": 10} in settings["houseRules"]
    assert {"name": "open_pile", "default": False} in settings["houseRules"]
    assert settings["presets"]["danish"] == {
        "first_turn_upcard": True,
        "no_melds_in_first_lap": True,
        "jokers": 3,
    }


@pytest.mark.slow
async def test_readiness_follows_the_services_and_the_store(gateway, host, own_redis):
    async def becomes(status, text):
        async def has_become():
            answer = await web.fetch("/readyz")
            return (answer.status, answer.body) == (status, text)

        await eventually(has_become, 30)

    assert (await (await gateway()).fetch("/readyz")).status == 503
    web = await gateway((await host("game", "lobby", redis=own_redis.url)).target)
    await becomes(503, b"not ready: scoring\n")
    await host("scoring", redis=own_redis.url)
    await becomes(200, b"ok\n")
    own_redis.nodes[0].kill()
    await becomes(503, b"not ready: game, scoring, lobby\n")
    assert (await web.fetch("/healthz")).status == 200
    await own_redis.nodes[0].start()
    await becomes(200, b"ok\n")


@pytest.mark.parametrize(
    ("body", "headers", "cause"),
    [
        (b'{"gameID": "1"}', {}, "gameID"),
        (b'{"version": "many"}', {}, "version"),
        (b"[]", {}, "JSON object"),
        (b"{", {}, "line 1"),
        (b"{}", {"authorization": "Bearer å".encode()}, "authorization"),
    ],
)
async def test_a_malformed_request_is_refused_with_its_cause(gateway, body, headers, cause):
    response = await (await gateway()).call("GameService/GetView", body, headers)
    assert (response.status, response.reason) == (400, "INVALID_REQUEST")
    assert cause in response.json["message"]


async def test_a_request_over_the_size_limit_is_refused(gateway):
    web = await gateway(max_message_bytes=100)
    request = {"gameId": "0" * 100}
    assert (await web.call("GameService/GetView", request)).json["code"] == "resource_exhausted"
    end = await (await web.open("GameService/WatchGame", request)).json()
    assert end["error"]["code"] == "resource_exhausted"


async def test_the_two_way_stream_names_what_to_use_instead(gateway):
    error = (await (await (await gateway()).open("GameService/Play", {})).json())["error"]
    assert error["code"] == "unimplemented"
    assert "WatchGame" in error["message"]


@pytest.mark.parametrize(("allowed", "answer"), [("", None), ("https://club.test", "https://club.test")])
async def test_another_origin_may_call_only_if_it_is_allowed(gateway, allowed, answer):
    web = await gateway(allowed_origins=allowed)
    asking = {
        "origin": "https://club.test",
        "access-control-request-method": "POST",
        "access-control-request-headers": "authorization, content-type, connect-protocol-version",
    }
    preflight = await web.fetch("/femhundre.v1.GameService/GetView", headers=asking, verb="OPTIONS")
    assert preflight.getheader("access-control-allow-origin") == answer
    assert (preflight.status == 200) == bool(allowed)


async def test_a_taken_port_is_the_operators_error(gateway):
    web = await gateway()
    with pytest.raises(OperatorError, match=f"{web.port}.*in use"):
        async with serving(Settings(web_port=web.port), "unused"):
            pass


async def test_a_certificate_turns_tls_on(gateway, tmp_path):
    authority, trust, pem = trustme.CA(), ssl.create_default_context(), tmp_path / "both.pem"
    authority.configure_trust(trust)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    web = await gateway(tls_cert=pem, tls_key=pem)
    web.connect = lambda: HTTPSConnection("127.0.0.1", web.port, timeout=30, context=trust)
    assert (await web.fetch("/healthz")).status == 200
