"""The links to the page that invite a new member or sign one in."""

import io
from datetime import timedelta

import segno
from google.protobuf.timestamp_pb2 import Timestamp

from femhundre.v1.admin_pb2 import SecretLink
from femhundre.v1.errors_pb2 import FIELD_MALFORMED
from femhundre.v1.log_pb2 import IssuerRecord, SignInLinkRecord
from femhundre_services.runtime.errors import invalid, too_long
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.fields import checked_length
from femhundre_services.runtime.typed_values import page_url
from femhundre_services.store import clock
from femhundre_services.store.replicas import live_replicas
from femhundre_services.store.shared.devices import is_unexpired
from femhundre_services.store.shared.players import hash_token

_LONGEST_ADDRESS = 400


async def _served_page(process: Process) -> str:
    """Only a running `femhundre up` knows which port it got, and its address under `--lan`."""
    usual = f"http{'s' * bool(process.settings.tls_cert)}://127.0.0.1:{process.settings.web_port}"
    return next(
        (replica.page_url for replica in await live_replicas(process.store) if replica.page_url), usual
    )


async def page_address(url: str, process: Process) -> str:
    """What a link to the page begins with, up to its `#`."""
    url = checked_length(url, "page_url", _LONGEST_ADDRESS).strip() or process.settings.public_url
    if len(url := url or await _served_page(process)) > _LONGEST_ADDRESS:
        raise too_long("page_url", _LONGEST_ADDRESS)
    try:
        return f"{page_url(url).rstrip('/')}/#"
    except ValueError as error:
        raise invalid("page_url", FIELD_MALFORMED, f"The page's address is not valid: {error}") from None


def new_link(code: str, lasts: timedelta, issuer: IssuerRecord | None = None) -> SignInLinkRecord:
    """`code` is the player's id, a dash and a secret."""
    link = SignInLinkRecord(code_hash=hash_token(code), issuer=issuer)
    link.expires.FromDatetime(clock.moment() + lasts)
    return link


def opens(code: str, link: SignInLinkRecord) -> bool:
    return link.code_hash == hash_token(code) and is_unexpired(link)


def secret_link(url: str, expires: Timestamp) -> SecretLink:
    segno.make_qr(url).save(image := io.BytesIO(), kind="png", scale=8)
    return SecretLink(url=url, qr_code=image.getvalue(), expires=expires)
