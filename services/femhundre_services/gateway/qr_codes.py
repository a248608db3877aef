"""Draws a link as a QR code for the page. The link is the request's body, which no proxy logs."""

import io

import segno
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

_MOST_BYTES = 600


async def _qr_code(request: Request) -> Response:
    link = b""
    try:
        async for chunk in request.stream():
            if len(link := link + chunk) > _MOST_BYTES:
                return PlainTextResponse(f"A link may have at most {_MOST_BYTES} bytes.\n", 413)
    except ClientDisconnect:
        return Response(status_code=400)
    # Anyone may call this, and choosing among the eight masks would be most of the work.
    segno.make_qr(link, mask=2).save(image := io.BytesIO(), kind="png")
    return Response(image.getvalue(), media_type="image/png")


ROUTE = Route("/qr-code", _qr_code, methods=["POST"])
