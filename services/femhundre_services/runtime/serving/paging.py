"""The page size and page token of every List call."""

import re
from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar
from zlib import crc32

from femhundre.v1.errors_pb2 import FIELD_MALFORMED
from femhundre_services.runtime.errors import invalid, out_of_range
from femhundre_services.runtime.serving.call import Call

NUMBER = r"[1-9][0-9]{0,11}"
_DEFAULT_SIZE = 50
_OPERATORS_SIZE = 10_000  # Some lists take as long for a page as for all.
Item = TypeVar("Item")


class ListRequest(Protocol):
    page_size: int
    page_token: str


def page_size(asked: int, call: Call) -> int:
    most = _OPERATORS_SIZE if call.is_operator else call.settings.max_page_size
    if asked > most:
        raise out_of_range("page_size", 0, most)
    return asked or (most if call.is_operator else min(_DEFAULT_SIZE, most))


class Page:
    """A token is a position and a checksum that ties it to one RPC and one `scope`, such as a game's id.

    Anyone can compute the checksum, so the position must also match `pattern`.
    """

    def __init__(self, request: ListRequest, call: Call, pattern: str = NUMBER, scope: str = "") -> None:
        self.size = page_size(request.page_size, call)
        self._list_name = f"{type(request).__name__} {scope}"
        token = request.page_token
        self.after = token.rpartition(".")[0]
        """The position at which the previous page ended. Empty for the first page."""
        if token and not (re.fullmatch(pattern, self.after) and token == self.token_after(self.after)):
            message = "page_token is not one that this call gave: start again without it"
            raise invalid("page_token", FIELD_MALFORMED, message)

    @property
    def offset(self) -> int:
        """For a list whose positions count its items."""
        return int(self.after or 0)

    def token_after(self, position: str | int) -> str:
        """Empty if there is no position, as after the last page."""
        return f"{position}.{crc32(f'{self._list_name} {position}'.encode()):08x}" if position else ""

    def cut(
        self, found: Sequence[Item], position_of: Callable[[Item], str] | None = None
    ) -> tuple[list[Item], str]:
        """The page's items and the next page's token, given more than `size` items if there are so many."""
        if len(found) <= self.size:
            return list(found), ""
        last = position_of(found[self.size - 1]) if position_of else self.offset + self.size
        return list(found[: self.size]), self.token_after(last)
