"""Whether a game can be played through this gateway now, by the services' own health checks."""

import asyncio

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from femhundre_services.gateway.channels import Channels
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.serving.handlers import SERVICES

_TIMEOUT_SECONDS = 2


async def services_not_ready(channels: Channels) -> list[str]:
    """A service is ready while it has a live replica that reaches Redis."""

    async def is_ready(full_name: str) -> bool:
        try:
            with channels.borrow() as channel:
                check = HealthStub(channel).Check  # type: ignore[attr-defined]
                answer = await check(HealthCheckRequest(service=full_name), timeout=_TIMEOUT_SECONDS)
        except (grpc.aio.AioRpcError, ApiError):
            return False
        return bool(answer.status == HealthCheckResponse.SERVING)

    found = await asyncio.gather(*(is_ready(service.full_name) for service in SERVICES.values()))
    return [name for name, ready in zip(SERVICES, found, strict=True) if not ready]
