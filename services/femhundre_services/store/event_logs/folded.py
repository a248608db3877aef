"""A log as it stood at one moment, with the state that follows from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from google.protobuf.message import Message

from femhundre.v1.event_log_pb2 import EventLogEntry
from femhundre.v1.lobby_records_pb2 import RequestDigest
from femhundre_services.store.errors import RequestIdReused

State = TypeVar("State")
Event = TypeVar("Event", bound=Message)

POSITION = r"[0-9]{13}:[0-9a-f]{32}"
"""A log's place in a listing: the time of its first event, and its id."""


def id_at(position: str) -> str:
    return position.partition(":")[2]


@dataclass(frozen=True, eq=False, repr=False)
class Folded(Generic[State, Event]):
    id: str
    state: State
    events: tuple[tuple[int, Event], ...]
    """Each with its time in Unix milliseconds."""
    stored: tuple[bytes, ...]
    """The same, as serialised EventLogEntry messages."""
    requests: Mapping[str, str]
    """By the digest of each request's id, that of its body."""

    @property
    def version(self) -> int:
        return len(self.events)

    @property
    def time(self) -> int:
        return self.events[-1][0]

    @property
    def position(self) -> str:
        return f"{self.events[0][0]:013}:{self.id}"

    def has(self, request: RequestDigest) -> bool:
        """Whether that request has changed the log. Raises RequestIdReused if another has its id."""
        if self.requests.get(request.id, request.body) != request.body:
            raise RequestIdReused
        return request.id in self.requests

    def entries(self) -> list[EventLogEntry]:
        return list(map(EventLogEntry.FromString, self.stored))
