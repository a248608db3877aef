"""The one compare-and-set: writes that happen together, and only if some checks still hold."""

from collections import defaultdict
from itertools import chain

from femhundre_services.store.redis.connection import Argument, Store
from femhundre_services.store.redis.script import Script

SET_WHEN_FULL = Script(__package__, "set_when_full")
_RUN = Script(__package__, "transaction")
_RUN_WHEN_FULL = Script(__package__, "transaction", "allow-oom")


class Transaction:
    """A check that fails raises its `refusal`. With none it is a conflict, and the caller reads again."""

    def __init__(self, store: Store, key: str, *, frees_memory: bool = False) -> None:
        """All further keys must have this one's hash tag. With `frees_memory` it runs on a full Redis too."""
        self._store = store
        self._script = _RUN_WHEN_FULL if frees_memory else _RUN
        self._keys = {key}
        self._checks: list[tuple[list[Argument], Exception | None]] = []
        self._writes: list[list[Argument]] = []
        self._announcements: dict[str, list[str]] = defaultdict(list)

    def _step(self, kind: str, value: Argument, command: str, key: str, *rest: Argument) -> list[Argument]:
        self._keys.add(key)
        return [kind, value, 2 + len(rest), command, key, *rest]

    def expect(self, key: str, field: str, stored: bytes | None, refusal: Exception | None = None) -> None:
        """A hash's field must hold these bytes, or with None must not exist."""
        self._checks.append((self._step("equals", stored or b"", "HGET", key, field), refusal))

    def expect_score(self, key: str, member: str, score: int | None) -> None:
        """A sorted set's member must have this score, or with None must not exist."""
        self._checks.append(
            (self._step("equals", "" if score is None else score, "ZSCORE", key, member), None)
        )

    def expect_below(self, most: int, refusal: Exception | None, read: str, key: str, *rest: str) -> None:
        """The number that a command reads must be less than `most`."""
        self._checks.append((self._step("below", most, read, key, *rest), refusal))

    def claim(self, key: str, name: str, owner: str, refusal: Exception) -> None:
        """Take a name in a hash, where nobody may have it yet."""
        self.expect(key, name, None, refusal)
        self.write("HSET", key, name, owner)

    def write(self, command: str, key: str, *rest: Argument) -> None:
        self._writes.append(self._step("", "", command, key, *rest))

    def write_due_time(self, key: str, member: str, seconds: float) -> None:
        """Give a sorted set's member the time so many seconds from now, by its own Redis's clock."""
        self._writes.append(self._step("due", round(seconds * 1000), "ZADD", key, 0, member))

    def announce(self, channel: str, name: str) -> None:
        self._announcements[channel].append(name)

    async def commit(self) -> bool:
        """False after a conflict.

        One with no writes still waits for Redis's replicas, since it may answer the retry of a write that
        has yet to reach them.
        """
        if not (self._writes or self._store.wait_replicas):
            return True
        steps = [step for step, _ in self._checks] + self._writes
        steps += [["", "", 3, "PUBLISH", to, " ".join(names)] for to, names in self._announcements.items()]
        failed = await self._store.run(self._script, list(self._keys), list(chain.from_iterable(steps)))
        if failed and (refusal := self._checks[failed - 1][1]):
            raise refusal
        return not failed
