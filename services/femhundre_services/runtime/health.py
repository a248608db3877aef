"""The standard health service. Any replica answers for all three services."""

import asyncio

from grpc_health.v1 import health, health_pb2

from femhundre.v1 import game_pb2, lobby_pb2, scoring_pb2
from femhundre_services.runtime.process import Process

SERVICES = {
    "game": game_pb2.DESCRIPTOR.services_by_name["GameService"],
    "scoring": scoring_pb2.DESCRIPTOR.services_by_name["ScoringService"],
    "lobby": lobby_pb2.DESCRIPTOR.services_by_name["LobbyService"],
}
_Status = health_pb2.HealthCheckResponse


class Health:
    """The empty name stands for this replica; a service's full name, for any live replica of it."""

    def __init__(self, process: Process) -> None:
        self._process = process
        self._serving: dict[str, bool] = {}
        self.servicer = health.aio.HealthServicer()

    async def update(self) -> None:
        alive = [] if self._process.admission.draining else self._process.replicas.alive
        serving = {"": bool(alive)} | {
            descriptor.full_name: any(name in replica.services for replica in alive)
            for name, descriptor in SERVICES.items()
        }
        if serving != self._serving:
            self._serving = serving
            for name, is_serving in serving.items():
                await self.servicer.set(name, _Status.SERVING if is_serving else _Status.NOT_SERVING)

    async def keep_updating(self) -> None:
        while True:
            await self.update()
            await asyncio.sleep(0.5)
