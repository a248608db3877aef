"""Serves the page: index.html, one script that holds all its code, and its pictures."""

import gzip
import hashlib
import re
from dataclasses import dataclass
from functools import lru_cache

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

from femhundre_engine.rules import HOUSE_RULES, PRESETS
from femhundre_web.bundle import bundle
from femhundre_web.files import STATIC

_FOR_EVER = "public, max-age=31536000, immutable"
_TAKES_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(?:\.0*)?\s*(?:,|$))", re.IGNORECASE)


@dataclass(frozen=True)
class _Built:
    version: str
    html: str
    script: bytes
    compressed: bytes
    source_map: bytes


def _settings(public_url: str) -> dict[str, object]:
    return {
        "publicUrl": public_url,
        "houseRules": [
            {"name": name, "default": default, **({"min": limits[0], "max": limits[1]} if limits else {})}
            for name, default, limits, _ in HOUSE_RULES
        ],
        "presets": {name: rules.changes() for name, rules in PRESETS.items()},
    }


@lru_cache(maxsize=4)
def _build(public_url: str) -> _Built:
    page = bundle(STATIC, _settings(public_url))
    script = f"{page.script}//# sourceMappingURL=page.js.map\n".encode()
    version = hashlib.sha256(script).hexdigest()[:16]
    html = page.html_loading(f"page.{version}.js")
    # Over plain HTTP, as on a home network, browsers take no better compression than gzip.
    return _Built(version, html, script, gzip.compress(script, mtime=0), page.source_map.encode())


def routes(public_url: str) -> list[Route]:
    """Builds the page now, so that no move waits for that, and a later change on disk has no effect."""
    built = _build(public_url)

    async def html(request: Request) -> Response:
        return HTMLResponse(built.html)

    async def script(request: Request) -> Response:
        # In a rolling upgrade, index.html may have come from a replica of another version. Our script is a
        # whole page too, so it serves as well, but it must not be kept under the other's name.
        is_ours = request.path_params["version"] == built.version
        headers = {"cache-control": _FOR_EVER if is_ours else "no-store", "vary": "accept-encoding"}
        if not _TAKES_GZIP.search(request.headers.get("accept-encoding", "")):
            return Response(built.script, 200, headers, "text/javascript")
        return Response(built.compressed, 200, headers | {"content-encoding": "gzip"}, "text/javascript")

    async def source_map(request: Request) -> Response:
        return Response(built.source_map, media_type="application/json")

    async def settings(request: Request) -> Response:
        return JSONResponse(_settings(public_url))

    # The modules are not served one by one: a tab that is open since before an upgrade could load a new one.
    files = StaticFiles(directory=STATIC)
    return [
        *(Route(path, html) for path in ("/", "/index.html")),
        Route("/page.{version}.js", script),
        Route("/page.js.map", source_map),
        Route("/settings.json", settings),
        *(Route(path, files) for path in ("/art/{name}", "/manifest.json", "/service-worker.js")),
    ]
