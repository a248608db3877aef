"""Decides which calls are let in, and keeps track of the open streams."""

from collections.abc import Iterator
from contextlib import contextmanager

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.serving.access import Access, check_access, read_only, token_invalid
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.queue_probe import QueueProbe
from femhundre_services.runtime.serving.rates import Allowances
from femhundre_services.runtime.serving.reads import CostlyReads
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.shared.devices import device_with


def _overloaded() -> ApiError:
    return ApiError(ErrorReason.OVERLOADED, "The service is overloaded: try again shortly", retry_after=0.25)


def _draining() -> ApiError:
    return ApiError(ErrorReason.DRAINING, "This replica is stopping: call again, and resume from your cursor")


class Admission:
    def __init__(self, settings: Settings, reads: CostlyReads) -> None:
        self._settings = settings
        self.reads = reads
        self._players = Allowances(settings.calls_per_player)
        self._addresses = Allowances(settings.calls_per_address)
        self._streams: dict[str, set[Call]] = {}
        self.read_only_streams: set[Call] = set()
        self.queue_probe = QueueProbe(settings.max_queue_seconds)
        self.open_streams = 0
        self.open_calls = 0
        self.draining = False
        self.members_only = True

    def check_load(self) -> None:
        """Refuse a call before any work is spent on it. Reads in their queue take no room from moves."""
        if self.open_calls - self.reads.waiting_calls > self._settings.max_calls:
            raise _overloaded()

    def check_queue(self) -> None:
        """`check_load`, and the wait in gRPC's queue. Not for streams: a restart reconnects them all."""
        if self.queue_probe.has_waited_too_long():
            raise _overloaded()
        self.check_load()

    def charge(self, call: Call) -> None:
        holder = call.player_id or call.read_token_id
        call.allowance = self._players[holder] if holder else self._addresses[call.address]
        call.allowance.spend()
        call.reads = self.reads

    def check_access(self, call: Call) -> None:
        if not call.read_token_id:
            check_access(call.access, call.caller, call.token_hash, is_open=not self.members_only)
        elif call.access is not Access.READER:
            raise read_only()

    @contextmanager
    def stream(self, call: Call) -> Iterator[None]:
        settings = self._settings
        limits = {call.address: settings.streams_per_address}
        if holder := call.player_id or call.read_token_id:
            limits[holder] = settings.streams_per_player
        if self.draining:
            raise _draining()
        if self.open_streams >= settings.max_streams:
            raise _overloaded()
        for owner, limit in limits.items():
            if len(self._streams.get(owner, ())) >= limit:
                raise ApiError(
                    ErrorReason.TOO_MANY_STREAMS, f"At most {limit} streams may be open: close one"
                )
        for owner in limits:
            self._streams.setdefault(owner, set()).add(call)
        if call.read_token_id:
            self.read_only_streams.add(call)
        self.open_streams += 1
        try:
            yield
        finally:
            self.open_streams -= 1
            self.read_only_streams.discard(call)
            for owner in limits:
                self._streams[owner].remove(call)
                if not self._streams[owner]:
                    del self._streams[owner]

    def end_stale_streams(self, record: PlayerRecord) -> None:
        """End the streams that a sign-out, a ban or a lost role would now keep the player from opening."""
        for call in self._streams.get(record.player_id, ()):
            if device_with(record, call.token_hash) is None:
                call.interrupt(token_invalid())
                continue
            call.caller = record
            self._check_again(call)

    def set_members_only(self, members_only: bool) -> None:
        """Closing the club ends the streams of strangers."""
        closes, self.members_only = members_only and not self.members_only, members_only
        if closes:
            for call in set().union(*self._streams.values()):
                self._check_again(call)

    def _check_again(self, call: Call) -> None:
        try:
            self.check_access(call)
        except ApiError as error:
            call.interrupt(error)

    def drain(self) -> None:
        self.draining = True
        for streams in self._streams.values():
            for call in streams:
                call.interrupt(_draining())
