"""The cookie from which the page gets its token back."""

import json


async def test_the_cookie_gives_the_token_back_and_signs_no_call_in(gateway, stack, server):
    web, token = await gateway(stack.target), (await server.sign_up("Kari")).token
    headers = {"authorization": f"Bearer {token}", "origin": "https://kort.example.org"}
    cookie, *flags = (
        (await web.fetch("/kept/player", b"", headers, "PUT")).getheader("set-cookie").split("; ")
    )
    assert {"Secure", "SameSite=strict"} <= set(flags)
    kept = await web.fetch("/kept/player", headers={"cookie": cookie, "origin": "https://elsewhere.example"})
    assert json.loads(kept.body) == {"token": token, "name": cookie.partition("=")[0]}
    assert kept.getheader("cache-control") == "no-store"
    assert kept.getheader("access-control-allow-origin") is None
    assert (await web.call("LobbyService/GetPlayer", {}, {"cookie": cookie})).reason == "TOKEN_MISSING"
