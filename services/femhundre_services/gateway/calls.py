"""Takes a web call to its service: directly if that is in this process, and otherwise over gRPC."""

from collections.abc import Awaitable, Mapping

from google.protobuf.descriptor import MethodDescriptor

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre_services.gateway.channels import Channels
from femhundre_services.gateway.observing import ObservedMethod
from femhundre_services.gateway.relay import RelayedMethod
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.dispatch import Method
from femhundre_services.runtime.serving.handlers import APIS
from femhundre_services.runtime.serving.reads import CostlyReads
from femhundre_services.runtime.settings import Settings
from femhundre_services.runtime.telemetry import tracing

RPCS = {f"{service.full_name}/{rpc.name}": rpc for service in APIS.values() for rpc in service.methods}


def draining() -> ApiError:
    return ApiError(ErrorReason.DRAINING, "This gateway is stopping. Call again.")


class Services:
    def __init__(self, settings: Settings, channels: Channels, local: Mapping[str, Method]) -> None:
        methods = {
            rpc: local.get(rpc.full_name) or RelayedMethod(rpc, channels, settings) for rpc in RPCS.values()
        }
        self._methods: Mapping[MethodDescriptor, Method | RelayedMethod | ObservedMethod] = methods
        if settings.metrics_port is not None or tracing.tracer:
            self._methods = {rpc: ObservedMethod(rpc, method) for rpc, method in methods.items()}
        self._streams: set[Call] = set()
        self._game_streams = 0
        # A gateway by itself has no store to ask whether games are being played.
        own = CostlyReads(lambda: bool(self._game_streams))
        self._reads = next((method.reads for method in local.values()), own)
        self.draining = False

    def unary(self, rpc: MethodDescriptor, data: bytes, call: Call) -> Awaitable[bytes]:
        call.reads = self._reads
        return self._methods[rpc].unary(data, call)

    async def stream(self, rpc: MethodDescriptor, data: bytes | None, call: Call) -> None:
        """`data` is the request, or None on a two-way stream."""
        if self.draining:
            raise draining()
        call.reads, is_of_game = self._reads, rpc.name in ("Play", "WatchGame")
        self._streams.add(call)
        self._game_streams += is_of_game
        try:
            await self._methods[rpc].stream(data, call)
        finally:
            self._streams.discard(call)
            self._game_streams -= is_of_game

    def drain(self) -> None:
        """Ends every stream now. Unary calls are short, and may finish."""
        self.draining = True
        for call in self._streams:
            call.interrupt(draining())
