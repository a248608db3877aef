"""Serves the API's .proto files, so that a client can be generated for the server that it will call."""

import io
import zipfile
from functools import cache
from importlib.resources import files

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from femhundre_services.runtime.serving.handlers import APIS


@cache
def _sources() -> dict[str, bytes]:
    """The services' files and all of ours that they import, by the path under which they are imported."""
    found: dict[str, bytes] = {}
    waiting = [service.file for service in APIS.values()]
    while waiting:
        file = waiting.pop()
        package, _, path = file.name.partition("/")
        if package == "femhundre" and file.name not in found:
            found[file.name] = files(package).joinpath(path).read_bytes()
            waiting += file.dependencies
    return found


@cache
def _zipped() -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, source in sorted(_sources().items()):
            archive.writestr(name, source)
    return buffer.getvalue()


async def _all_files(request: Request) -> Response:
    return Response(_zipped(), media_type="application/zip")


async def _one_file(request: Request) -> Response:
    source = _sources().get(request.path_params["name"])
    if source is None:
        return PlainTextResponse("The API has no such file. /protos.zip holds them all.\n", 404)
    return PlainTextResponse(source)


ROUTES = (Route("/protos.zip", _all_files), Route("/protos/{name:path}", _one_file))
