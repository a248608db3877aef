"""The page size and page token of every List call."""

import re
from typing import Protocol
from zlib import crc32

from femhundre.v1.errors_pb2 import FIELD_MALFORMED
from femhundre_services.runtime.errors import invalid, out_of_range
from femhundre_services.runtime.settings import Settings

_DEFAULT_SIZE = 50


class ListRequest(Protocol):
    page_size: int
    page_token: str


class Page:
    """A token is a position and a checksum that ties it to one RPC and one `scope`, such as a game's id.

    Anyone can compute the checksum, so the position must also match `pattern`.
    """

    def __init__(self, request: ListRequest, settings: Settings, pattern: str, scope: str = "") -> None:
        if request.page_size > settings.max_page_size:
            raise out_of_range("page_size", 0, settings.max_page_size)
        self.size = request.page_size or min(_DEFAULT_SIZE, settings.max_page_size)
        self._list_name = f"{type(request).__name__} {scope}"
        token = request.page_token
        self.after = token.rpartition(".")[0]
        """The position at which the previous page ended. Empty for the first page."""
        if token and not (re.fullmatch(pattern, self.after) and token == self.token_after(self.after)):
            message = "page_token is not one that this call gave: start again without it"
            raise invalid("page_token", FIELD_MALFORMED, message)

    def token_after(self, position: str | int) -> str:
        return f"{position}.{crc32(f'{self._list_name} {position}'.encode()):08x}"
