"""What the commands share that print a stream as JSON Lines, from a cursor."""

import json
import math
import sys
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from femhundre_services.cli.options import check_text
from femhundre_services.cli.place import Place
from femhundre_services.cli.remote import LOCAL_SERVER
from femhundre_services.runtime.typed_values import variable
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre_client import Client

Entry = TypeVar("Entry")


def typed_cursor(text: str) -> str:
    check_text({"the cursor": text})
    return text.strip().strip('"')  # `jq .cursor` leaves the quotes on


def server_by_default(place: Place) -> Place:
    """Unlike the club's commands these mean a server, and so does the environment if it names both."""
    if (place.server or place.data or place.redis) or (
        not variable("SERVER") and (variable("DATA") or variable("REDIS"))
    ):
        return place
    return replace(place, server=variable("SERVER") or LOCAL_SERVER, archive=None)


def print_lines(
    place: Place,
    read: Callable[["Client"], AsyncGenerator[Entry, None]],
    as_object: Callable[[Entry], object],
    *,
    follow: bool,
    as_admin: bool = False,
) -> None:
    """With `follow`, it waits out an outage of any length."""
    from femhundre_client import ErrorReason, Patience
    from femhundre_services.runtime.errors import ApiError

    async def work(client: "Client") -> None:
        try:
            async with aclosing(read(client)) as entries:
                async for entry in entries:
                    sys.stdout.write(json.dumps(as_object(entry), separators=(",", ":")) + "\n")
                    sys.stdout.flush()
        except ApiError as error:  # Scripts look for the reason, so a store names it as a server does.
            raise OperatorError(f"{ErrorReason.Name(error.reason)}: {error.message}") from error

    place.call(work, as_admin=as_admin, patience=Patience(overall=math.inf) if follow else None)
