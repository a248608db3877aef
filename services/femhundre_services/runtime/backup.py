"""A feature's part in writing a backup, checking one, and loading it."""

import operator
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Collection, Iterator, Sequence
from dataclasses import astuple, dataclass, field
from typing import Any, ClassVar, Generic, NamedTuple

from femhundre.v1.export_pb2 import ExportLine
from femhundre_log.files.verifying import SoundGame
from femhundre_log.files.writing import ExportLines
from femhundre_services.runtime.process import Part, Process
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.records import Record
from femhundre_services.store.spool import Spool

_FIELDS = {each.message_type: each.name for each in ExportLine.DESCRIPTOR.fields}


class Progress(NamedTuple):
    """How far one thing in a backup has come. Nothing is ever removed, so a later backup has no less."""

    kind: str
    id: str
    reached: float | None
    """A revision, or the like. None for something that an operator has given up."""


@dataclass
class Export:
    """One backup that is being written."""

    note: Callable[[str], None] = lambda text: None
    """Hears of damage that does not make the backup fail."""
    on_game: Callable[[OperatorError | None], None] = lambda error: None
    """Is called for each game, with the error if it is left out."""
    ahead: Collection[str] = ()
    """Games to take from the archive, whatever Redis has of them: see `Mismatch`."""
    may_lack_archive: bool = False
    """Whether to do with what Redis has of the accounts, if the archive cannot be read."""
    left_out: set[str] = field(default_factory=set)
    lines: ExportLines = field(default_factory=ExportLines)

    def line(self, record: Any) -> str:
        return self.lines.line(ExportLine(**{_FIELDS[record.DESCRIPTOR]: record}))


@dataclass
class Counts:
    loaded: int = 0
    present: int = 0
    """In the store already, and so left as they are."""
    left_out: int = 0


@dataclass(kw_only=True)
class Report:
    counts: dict[str, Counts] = field(
        default_factory=lambda: defaultdict(Counts, games=Counts(), results=Counts())
    )
    facts: dict[str, Any] = field(default_factory=dict)
    """For the report in JSON: flags, numbers and lists. `notes` has the same in words."""
    notes: list[str] = field(default_factory=list)

    def add(self, other: "Report") -> None:
        for name, counts in other.counts.items():
            self.counts[name] = Counts(*map(operator.add, astuple(self.counts[name]), astuple(counts)))
        for fact, value in other.facts.items():
            join = operator.or_ if isinstance(value, bool) else operator.add
            self.facts[fact] = join(self.facts[fact], value) if fact in self.facts else value
        self.notes += other.notes


@dataclass
class Import(Report):
    """One file that is being loaded, and the report on that."""

    spool: Spool
    on_part: Callable[[str | None], None] = lambda problem: None
    """Is called for each part: with None, or with the reason why it was left out."""
    warn: Callable[[str], None] = lambda text: None
    """Hears of what a restore could not carry over."""
    replaced: list[object] = field(default_factory=list)
    """In a restore, the records of the data that it replaces."""
    erased: set[str] = field(default_factory=set)
    """Players who must be erased afterwards, whether or not the file has them."""
    erase_again: set[str] = field(default_factory=set)
    """Erased players whose names or seats the import may have brought back."""

    def count(self, name: str, loaded: bool, problem: str | None = None) -> None:
        counts = self.counts[name]
        if problem:
            counts.left_out += 1
        elif loaded:
            counts.loaded += 1
        else:
            counts.present += 1
        self.on_part(problem)

    def tell(self, fact: str, value: object, *words: str) -> None:
        self.facts[fact] = value
        self.notes += words if value else ()

    def replaced_records(self, kind: type[Record]) -> Iterator[Record]:
        return (record for record in self.replaced if isinstance(record, kind))


class Backup(Part, Generic[Record]):
    """For most features it is enough to give `kind`, `name`, `records` and `load_record`."""

    kind: type[Record]
    """A message that ExportLine has a field for."""
    name: ClassVar[str] = ""
    """What reports call these records."""
    is_history: ClassVar[bool] = False
    """History is written first, so that all whom it names are in the file. It may lie in the archive."""

    @classmethod
    def counted_as(cls, record: Record) -> str:
        """What `verify` counts this record among. Empty if it is not counted."""
        return cls.name

    async def records(self, export: Export) -> AsyncIterator[Record]:
        for record in list[Record]():
            yield record

    async def load_record(self, record: Record) -> bool:
        """Says whether the store lacked it. It must be safe to repeat."""
        raise NotImplementedError

    async def lines(self, export: Export) -> AsyncIterator[str]:
        async for record in self.records(export):
            yield export.line(record)

    async def stage(self, loading: Import, games: Sequence[SoundGame]) -> None:
        """Take some games from a file that has not been read to its end. They are too many for the spool."""

    async def unstage(self, loading: Import) -> None:
        """Undo `stage`, since the file has failed."""

    async def load(self, loading: Import) -> None:
        loading.counts.setdefault(self.name, Counts())
        for record in loading.spool.records(self.kind):
            loading.count(self.name, await self.load_record(record))

    async def carry_over(self, loading: Import) -> None:
        """Once a restore has loaded the whole file, bring back what must outlast it from `replaced`."""

    async def is_worth_a_backup(self) -> bool:
        """A store of which no feature says so counts as empty."""
        return False

    @staticmethod
    def fault_in(record: Record) -> str:
        """Why a record makes a file unsound. Empty if it does not."""
        return ""

    @staticmethod
    def progress_in(line: ExportLine) -> Progress | None:
        return None


def backups_of(process: Process) -> list[Backup[Any]]:
    return [
        process.one(feature.backup) for feature in process.features if not isinstance(feature.backup, str)
    ]
