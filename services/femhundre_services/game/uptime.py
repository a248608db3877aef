"""Since when players have been able to move, so that an outage of ours does not count against them."""

from collections.abc import Sequence

from femhundre_services.game import schedule
from femhundre_services.runtime.replicas import Replica

_LONGEST_GAP = 2500


class Uptime:
    def __init__(self) -> None:
        self._since = self._until = schedule.now()
        self._outages: dict[int, int] = {}

    def note_serving(self, figures: dict[str, float]) -> None:
        """Called several times a second. `figures` is this replica's report to the others."""
        now = schedule.now()
        if now - self._until > _LONGEST_GAP:
            self._since = now
        self._until = now
        figures.update(serving_since=self._since, serving_until=now)

    def note_outage(self, group: int) -> None:
        """The Redis of one slot group failed us, and so presumably every replica."""
        self._outages[group] = schedule.now()

    def since(self, group: int, replicas: Sequence[Replica]) -> int:
        """When the last outage ended. A replica's own restart is none if another served meanwhile."""
        overlapping = [
            int(replica.figures["serving_since"])
            for replica in replicas
            if replica.figures.get("serving_until", 0) >= self._since
        ]
        return max(self._outages.get(group, 0), min([self._since, *overlapping]))
