"""What a feature may add to the server. Each is a folder with a `Feature`, named in features.py."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from femhundre.v1.admin_pb2 import NamedAuditEntry
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.backup import Backup
from femhundre_services.runtime.process import Part
from femhundre_services.store.event_logs.logs import EventLogs
from femhundre_services.store.projections.projection import Projection, Report


@dataclass
class Erasing:
    """One pass over the features, to remove some players' names."""

    player_ids: Collection[str]
    is_first: bool
    """After the first pass, every replica has stopped accepting their tokens and forgotten their names."""
    game_ids: set[str] = field(default_factory=set)
    """Their games in Redis, as far as this pass has found them."""


class Feature(Part):
    """Every process makes one of each, so it has no `__init__`. What it keeps in memory goes in a `Part`."""

    service: ClassVar[str] = ""
    """Whose replicas `start` it. With none, all do. An RPC is served by the replicas of its own API."""
    calls: ClassVar[Sequence[type[Part]]] = ()
    """The classes with its `@rpc` methods, besides this one."""

    event_logs: ClassVar[Sequence[type[EventLogs[Any, Any]]]] = ()
    """Its kinds of logs. `EventLogKeeping` backs them up and archives them."""

    stores: ClassVar[Sequence[str]] = ()
    """Its Redis keys, with * for any text, and its tables in the archive. Any of those call for:"""
    backup: ClassVar[type[Backup[Any]] | str] = ""
    """How that is backed up, or why it need not be."""
    personal: ClassVar[str] = ""
    """What it keeps about a person. `download` gives that, and `erase` removes any text that they wrote."""
    outlives_restore: ClassVar[Collection[str]] = ()
    """Those of its keys that a restore leaves in place."""

    async def upgrade(self) -> None:
        """Migrate what an older format has stored. It may be run again after a crash."""

    async def start(self) -> Iterable[Loop]:
        """Get ready to serve, and give the loops to run meanwhile."""
        return ()

    async def projections(self) -> Sequence[Projection]:
        """What it works out from the logs. Its replicas keep these current, and `rebuild` redoes them."""
        return ()

    async def rebuild(self, unreadable: Report, differs: Report | None) -> None:
        """Make again what else follows from its logs. With `differs`, only compare it and report."""

    async def archive(self, before: float) -> None:
        """Move its entries from before a Unix time out of Redis, where they would pile up for ever."""

    async def download(self, player_id: str) -> Mapping[str, object]:
        """Its fields of a player's download: JSON values, messages, or async iterators of JSON texts."""
        return {}

    async def erase(self, erasing: Erasing) -> bool:
        """Says whether it found a name. Passes are made until no feature does."""
        return False

    async def shut_out(self, player_id: str) -> None:
        """Take a banned player out of the places where others would wait for them."""

    async def rename(self, player_id: str, name: str) -> None:
        """Give a player's new name to the places where they wait for a game."""

    async def name_subjects(self, entries: Sequence[NamedAuditEntry]) -> None:
        """Fill in the names of whatever it has that these acts were done to."""
