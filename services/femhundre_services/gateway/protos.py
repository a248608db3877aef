"""Serves the API's .proto files, so that a client can be generated for the server that it will call."""

import io
import zipfile
from functools import cache
from importlib.resources import files

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from femhundre_services.gateway.codec import with_imports
from femhundre_services.runtime.serving.handlers import APIS


@cache
def _sources() -> dict[str, bytes]:
    """The services' files and all of ours that they import, by the path under which they are imported."""
    names = {file.name for service in APIS.values() for file in with_imports(service.file)}
    ours = (name for name in names if name.startswith("femhundre/"))
    return {name: files("femhundre").joinpath(name.removeprefix("femhundre/")).read_bytes() for name in ours}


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
