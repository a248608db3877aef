"""`femhundre serve`: one service in one process."""

from contextlib import AsyncExitStack
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from femhundre_services.cli.options import port_option, run
from femhundre_services.cli.remote import LOCAL_SERVER
from femhundre_services.cli.values import ADDRESS, NUMBER, STRIPPED, or_unset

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
    service: Annotated[Service, typer.Argument(case_sensitive=False)],
    redis: Annotated[
        str | None,
        STRIPPED,
        typer.Option(metavar="URL", help="The Redis to use. Default: redis://127.0.0.1:6379."),
    ] = None,
    archive: Annotated[
        str | None,
        STRIPPED,
        typer.Option(metavar="URL", help="The archive of ended games: sqlite:///PATH or postgresql://…."),
    ] = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on. Default: 127.0.0.1.")] = None,
    port: Annotated[
        int | None,
        NUMBER,
        port_option("--port", "--web-port", help="The port. Default: 50051, and 8080 for the gateway."),
    ] = None,
    metrics_port: Annotated[
        int | None, NUMBER, port_option(help="Serve Prometheus metrics on this port.")
    ] = None,
    gateway_port: Annotated[
        int | None,
        NUMBER,
        port_option(help="Also run a gateway on this port, which calls this service directly."),
    ] = None,
    server: Annotated[
        str,
        ADDRESS,
        or_unset(LOCAL_SERVER),
        typer.Option(envvar="FEMHUNDRE_SERVER", metavar="HOST:PORT", help="What the gateway calls."),
    ] = LOCAL_SERVER,
) -> None:
    """Run one service until SIGTERM or Ctrl-C. Every setting is also a FEMHUNDRE_* variable."""
    from femhundre_services.runtime.open_files import allow_many_sockets
    from femhundre_services.runtime.settings import server_settings
    from femhundre_services.runtime.telemetry.log_lines import configure_logs
    from femhundre_services.runtime.telemetry.tracing import tracing_as

    if service is Service.GATEWAY:
        ports = {"web_port": gateway_port if port is None else port}
    else:
        ports = {"port": port, "web_port": gateway_port}
    unused = ["port"] if service is Service.GATEWAY else ["web_port"]
    settings = server_settings(
        unused, redis=redis, archive=archive, host=host, metrics_port=metrics_port, **ports
    )
    configure_logs(settings)
    allow_many_sockets()
    with tracing_as(f"femhundre-{service}"):
        run(_serve(service, settings, server, with_gateway=gateway_port is not None))


async def _serve(service: Service, settings: "Settings", upstream: str, *, with_gateway: bool) -> None:
    import structlog

    from femhundre_services.operations.hosting.services import hosting, stop_signal
    from femhundre_services.runtime.telemetry import metrics
    from femhundre_services.runtime.tuning import tune_process

    log = structlog.get_logger().bind(service=service.value)
    stop = stop_signal()
    async with AsyncExitStack() as stack:
        hosted = None
        ports: dict[str, int] = {}
        if service is not Service.GATEWAY:
            hosted = await stack.enter_async_context(hosting(settings, [service.value]))
            ports["port"] = hosted.port
        elif settings.metrics_port is not None:
            metrics.keep_only_the_gateways()
            stack.enter_context(metrics.serving(settings.host, settings.metrics_port))
        if hosted is None or with_gateway:
            from femhundre_services import gateway

            web = gateway.serving(settings, upstream, hosted.methods if hosted else None)
            ports["gateway_port" if hosted else "port"] = await stack.enter_async_context(web)
        tune_process()
        log.info("ready", host=settings.host, **ports)
        if service is Service.GATEWAY and settings.public_url:
            from femhundre_services.cli.links import print_invitation

            print_invitation(settings.public_url)
        await stop.wait()
        log.info("draining")
