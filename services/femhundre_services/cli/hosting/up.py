"""`femhundre up`: everything in one process."""

import os
import shlex
import shutil
import signal
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from femhundre_services.cli.options import port_option, run
from femhundre_services.cli.output import discard
from femhundre_services.cli.place import StorePlace, with_store
from femhundre_services.cli.values import NUMBER, PATH, or_unset

if TYPE_CHECKING:
    from femhundre_services.operations.hosting.stack import Stack
    from femhundre_services.runtime.settings import Settings

commands = typer.Typer()


@commands.command()
@with_store
def up(
    place: StorePlace,
    port: Annotated[
        int | None, NUMBER, port_option(help="The gRPC port; 0 takes a free one. Default: 50051.")
    ] = None,
    web_port: Annotated[
        int | None,
        NUMBER,
        port_option(help="The browser table's port. Default: 8080, or the next that is free."),
    ] = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on. Default: 127.0.0.1.")] = None,
    lan: Annotated[
        bool,
        or_unset(False),
        typer.Option("--lan", envvar="FEMHUNDRE_LAN", help="Open it to the home network, with a QR code."),
    ] = False,
    tls_cert: Annotated[
        Path | None,
        PATH,
        typer.Option(
            exists=True,
            dir_okay=False,
            metavar="FILE",
            help="Serve both ports over TLS with this PEM certificate.",
        ),
    ] = None,
    tls_key: Annotated[
        Path | None,
        PATH,
        typer.Option(exists=True, dir_okay=False, metavar="FILE", help="The certificate's key."),
    ] = None,
    metrics_port: Annotated[
        int | None, NUMBER, port_option(help="Serve Prometheus metrics on this port.")
    ] = None,
) -> None:
    """Run the game, scoring and lobby services and the browser table, until Ctrl-C.

    Every setting is also a FEMHUNDRE_* variable.
    """
    from femhundre_services.runtime.open_files import allow_many_sockets
    from femhundre_services.runtime.settings import server_settings
    from femhundre_services.runtime.telemetry.log_lines import configure_logs
    from femhundre_services.runtime.telemetry.tracing import tracing_as

    settings = server_settings(
        port=port, web_port=web_port, host=host, tls_cert=tls_cert, tls_key=tls_key, metrics_port=metrics_port
    )
    defaults = {"log_format": "text"} | ({"host": "0.0.0.0"} if lan else {})
    settings = settings.model_copy(
        update={name: value for name, value in defaults.items() if name not in settings.model_fields_set}
    )
    configure_logs(settings)
    allow_many_sockets()
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # under nohup it is ignored: keep running
        # Block it rather than handle it: the bots' processes get it too, and inherit a mask but no handler.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
        threading.Thread(target=_stop_at_hangup, daemon=True).start()
    with tracing_as("femhundre"), place.redis_url(share=False, create=True) as url:
        run(
            _serve(
                settings.model_copy(update={"redis": url, "archive": place.archive_url}),
                place.store_name,
                lan,
            )
        )


def _stop_at_hangup() -> None:
    """On SIGHUP, stop writing to the closed terminal, then shut down as on SIGTERM."""
    signal.sigwait([signal.SIGHUP])
    for descriptor in (1, 2):
        try:
            os.write(descriptor, b"")
        except OSError:
            discard(descriptor)
    os.kill(os.getpid(), signal.SIGTERM)


async def _serve(settings: "Settings", place: str, lan: bool) -> None:
    from femhundre_services.cli.links import print_invitation, print_qr_code
    from femhundre_services.operations.hosting.services import stop_signal
    from femhundre_services.operations.hosting.stack import whole_stack
    from femhundre_services.runtime.tuning import tune_process

    stop = stop_signal()
    async with whole_stack(settings, lan=lan) as stack:
        tune_process()
        if settings.web_port not in (0, stack.web_port):
            print(f"Port {settings.web_port} is taken, so the page is on {stack.web_port}.", file=sys.stderr)
        print(_greeting(settings, stack, place), flush=True)
        if stack.first_invitation:
            print(f"\nNobody is a member yet. This invitation lets in the first:\n{stack.first_invitation}")
            print_qr_code(stack.first_invitation)
        elif stack.public_url:
            print_invitation(stack.public_url)
        await stop.wait()


def _greeting(settings: "Settings", stack: "Stack", place: str) -> str:
    server = f"--server {stack.target}{' --tls' if settings.tls_cert else ''}"
    access = (
        "Members only: `femhundre invite` lets someone in."
        if stack.members_only
        else "Open to anyone who can reach it: FEMHUNDRE_ACCESS=members closes it."
    )
    return (
        f"Fem hundre is ready: open {stack.page} to play, or call gRPC at {stack.target}\n"
        f"  Play in the terminal:  {_own_command()} play {server}\n"
        f"  Watch bots play:       {_own_command()} demo{'' if stack.members_only else f' {server}'}\n"
        f"{access}\n"
        f"Games are kept in {place}. Ctrl-C stops."
    )


def _own_command() -> str:
    """The command that runs this program in another terminal, where no virtual environment is active."""
    program = Path(sys.argv[0]).absolute()
    if program.name != "femhundre":
        return "femhundre"
    if program.is_relative_to(Path.cwd()) and program.parent != Path.cwd():
        return shlex.quote(os.path.relpath(program))
    return "femhundre" if shutil.which("femhundre") else shlex.quote(str(program))
