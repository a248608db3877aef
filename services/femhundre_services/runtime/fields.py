"""Checks on the request fields that several services share."""

from femhundre_services.runtime.errors import invalid
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.keys import GAME_ID

_DEFAULT_PAGE_SIZE = 50
_LONGEST_REQUEST_ID = 128


def checked_game_id(game_id: str) -> str:
    if not GAME_ID.fullmatch(game_id):
        raise invalid("game_id must be 32 hexadecimal digits in lower case")
    return game_id


def checked_request_id(request_id: str) -> str:
    if len(request_id) > _LONGEST_REQUEST_ID:
        raise invalid(f"request_id may have at most {_LONGEST_REQUEST_ID} characters")
    return request_id


def checked_page_size(page_size: int, settings: Settings) -> int:
    if page_size > settings.max_page_size:
        raise invalid(f"page_size may be at most {settings.max_page_size}")
    return page_size or min(_DEFAULT_PAGE_SIZE, settings.max_page_size)
