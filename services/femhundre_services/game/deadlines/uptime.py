"""Since when players have been able to move, so that an outage of ours does not count against them."""

from collections.abc import Sequence

from femhundre_services.store import clock
from femhundre_services.store.replicas import Replica

_LONGEST_GAP = 2500


class Uptime:
    def __init__(self) -> None:
        self._since = self._until = clock.now()
        self._outages: dict[int, int] = {}

    def note_serving(self, figures: dict[str, float]) -> None:
        """Called several times a second. `figures` is this replica's report to the others."""
        now = clock.now()
        if not -clock.STEP <= now - self._until <= _LONGEST_GAP:
            self._since, self._outages = now, {}
        self._until = now
        figures.update(serving_since=self._since, serving_until=now)

    def note_outage(self, group: int) -> None:
        """The Redis of one slot group did not answer. Presumably no other replica reached it either."""
        self._outages[group] = clock.now()

    def since(self, group: int, replicas: Sequence[Replica]) -> int:
        """When the last outage ended.

        A step of the clock counts as one. This replica's restart does only if no other kept serving.
        """
        overlapping = [
            int(replica.figures["serving_since"])
            for replica in replicas
            if replica.figures.get("serving_until", 0) >= self._since
        ]
        return max(clock.stepped_at(), self._outages.get(group, 0), min([self._since, *overlapping]))
