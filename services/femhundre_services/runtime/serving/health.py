"""The standard health service. Any replica answers for all three services."""

from grpc_health.v1 import health, health_pb2

from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.handlers import APIS, SERVICES
from femhundre_services.store.ticks import sleep_to_tick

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
        serving[APIS["admin"].full_name] = serving[SERVICES["lobby"].full_name]
        if serving != self._serving:
            self._serving = serving
            for name, is_serving in serving.items():
                await self.servicer.set(name, _Status.SERVING if is_serving else _Status.NOT_SERVING)

    async def keep_updating(self) -> None:
        while True:
            await self.update()
            await sleep_to_tick(0.5)
