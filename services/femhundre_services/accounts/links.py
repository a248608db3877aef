"""The links to the page that invite a new member or sign one in."""

import io

import segno
from google.protobuf.timestamp_pb2 import Timestamp

from femhundre.v1.admin_pb2 import SecretLink
from femhundre.v1.errors_pb2 import FIELD_MALFORMED
from femhundre_services.accounts.players.requests import checked_length
from femhundre_services.runtime.errors import invalid, too_long
from femhundre_services.runtime.settings import Settings
from femhundre_services.runtime.typed_values import page_url
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.replicas import live_replicas

_LONGEST_ADDRESS = 400


async def _served_page(store: Store, settings: Settings) -> str:
    """Only a running `femhundre up` knows which port it got, and its address under `--lan`."""
    usual = f"http{'s' * bool(settings.tls_cert)}://127.0.0.1:{settings.web_port}"
    return next((replica.page_url for replica in await live_replicas(store) if replica.page_url), usual)


async def page_address(url: str, store: Store, settings: Settings) -> str:
    """What a link to the page begins with, up to its `#`."""
    url = (
        checked_length(url, "page_url", _LONGEST_ADDRESS).strip()
        or settings.public_url
        or await _served_page(store, settings)
    )
    if len(url) > _LONGEST_ADDRESS:
        raise too_long("page_url", _LONGEST_ADDRESS)
    try:
        return f"{page_url(url).rstrip('/')}/#"
    except ValueError as error:
        raise invalid("page_url", FIELD_MALFORMED, f"The page's address is not valid: {error}") from None


def secret_link(url: str, expires: Timestamp) -> SecretLink:
    segno.make_qr(url).save(image := io.BytesIO(), kind="png", scale=8)
    return SecretLink(url=url, qr_code=image.getvalue(), expires=expires)
