"""`femhundre serve`: one service in one process."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from femhundre_services.cli.options import port_option, run

if TYPE_CHECKING:
    from femhundre_services.runtime.settings import Settings

commands = typer.Typer()


class Service(StrEnum):
    GAME = "game"
    SCORING = "scoring"
    LOBBY = "lobby"
    GATEWAY = "gateway"


@commands.command()
def serve(
    service: Service,
    redis: Annotated[
        str | None, typer.Option(metavar="URL", help="The Redis to use. Default: redis://127.0.0.1:6379.")
    ] = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on. Default: 127.0.0.1.")] = None,
    port: Annotated[
        int | None,
        port_option("--port", "--web-port", help="The port. Default: 50051, and 8080 for the gateway."),
    ] = None,
    metrics_port: Annotated[int | None, port_option(help="Serve Prometheus metrics on this port.")] = None,
    server: Annotated[
        str, typer.Option(envvar="FEMHUNDRE_SERVER", metavar="HOST:PORT", help="What the gateway calls.")
    ] = "127.0.0.1:50051",
) -> None:
    """Run one service until SIGTERM or Ctrl-C. Every setting is also a FEMHUNDRE_* variable."""
    from femhundre_services.runtime.logs import configure_logs
    from femhundre_services.runtime.settings import load_settings

    ports = {"web_port" if service is Service.GATEWAY else "port": port}
    settings = load_settings(redis=redis, host=host, metrics_port=metrics_port, **ports)
    configure_logs(settings)
    run(_serve(service, settings, server))


async def _serve(service: Service, settings: "Settings", upstream: str) -> None:
    from contextlib import AsyncExitStack

    import structlog

    from femhundre_services.operations.hosting import hosting, stop_signal
    from femhundre_services.runtime.tuning import tune_process

    log = structlog.get_logger().bind(service=service.value)
    stop = stop_signal()
    async with AsyncExitStack() as stack:
        if service is Service.GATEWAY:
            from femhundre_services import gateway

            port = await stack.enter_async_context(gateway.serving(settings, upstream))
        else:
            port = (await stack.enter_async_context(hosting(settings, [service.value]))).port
        tune_process()
        log.info("ready", host=settings.host, port=port)
        if service is Service.GATEWAY and settings.public_url:
            from femhundre_services.cli.invitation import print_invitation

            print_invitation(settings.public_url)
        await stop.wait()
        log.info("draining")
