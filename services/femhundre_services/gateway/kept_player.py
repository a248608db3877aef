"""Keeps a browser's token in a cookie, for the page to fetch if its own storage has been erased.

Safari erases what scripts have stored after seven days with no visit, but not a cookie that a server has set.
The cookie signs no call in. Another site can neither read it, nor send the header or the verb that change it.
It is not HttpOnly, because the page must be able to delete it on signing out, even with the network down.
The flag would hide nothing from the page's scripts, which hold the same token.
"""

import hashlib
from urllib.parse import quote, unquote

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

_LONGEST_COOKIE_SECONDS = 400 * 24 * 3600


async def _kept_player(request: Request) -> Response:
    # Browsers share cookies between a host's ports, where other servers may run.
    name = f"femhundre-{hashlib.sha256(request.headers.get('host', '').encode()).hexdigest()[:8]}"
    if request.method in ("GET", "HEAD"):
        response = JSONResponse({"token": unquote(request.cookies.get(name, "")), "name": name})
        # Always asked for anew, and never written to the browser's cache.
        response.headers["cache-control"] = "no-store"
        return response
    token = request.headers.get("authorization", "").removeprefix("Bearer ")
    stored = JSONResponse({"name": name})
    stored.set_cookie(
        name,
        quote(token, safe=""),
        max_age=_LONGEST_COOKIE_SECONDS if token else 0,
        path=None,  # so it is sent only to this folder, under whatever prefix a proxy adds
        secure=request.headers.get("origin", "").startswith("https:"),
        samesite="strict",
    )
    return stored


ROUTE = Route("/kept/player", _kept_player, methods=["GET", "PUT"])
