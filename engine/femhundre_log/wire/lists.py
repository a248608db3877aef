"""Reads the lists that the API gives a page at a time. The commands use it before they import the client."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import TypeVar

Item = TypeVar("Item")


async def first(count: int | None, items: AsyncGenerator[Item, None]) -> list[Item]:
    """With no count, all of them."""
    found = []
    async with aclosing(items):
        async for item in items:
            found.append(item)
            if len(found) == count:
                break
    return found
