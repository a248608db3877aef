"""The options that name a server, and the client that connects to it."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from femhundre_services.cli.options import check_text
from femhundre_services.cli.values import ADDRESS, PATH, or_unset
from femhundre_services.runtime.typed_values import server_address, variable
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre_client import Client, FemhundreError, Patience

LOCAL_SERVER = "127.0.0.1:50051"

ServerOption = Annotated[
    str,
    ADDRESS,
    or_unset(LOCAL_SERVER),
    typer.Option("--server", envvar="FEMHUNDRE_SERVER", metavar="HOST:PORT", help="The server."),
]
TlsOption = Annotated[
    bool, or_unset(False), typer.Option("--tls", envvar="FEMHUNDRE_TLS", help="Connect with TLS.")
]
CaFileOption = Annotated[
    Path | None,
    PATH,
    or_unset(),
    typer.Option(
        "--ca-file",
        envvar="FEMHUNDRE_CA_FILE",
        metavar="FILE",
        help="Connect with TLS, trusting the authority in this PEM file.",
    ),
]
TokenOption = Annotated[
    str | None,
    or_unset(),
    typer.Option("--token", envvar="FEMHUNDRE_TOKEN", help="Be the player who has this token."),
]
TokenFileOption = Annotated[
    Path | None,
    PATH,
    or_unset(),
    typer.Option(
        "--token-file", envvar="FEMHUNDRE_TOKEN_FILE", metavar="FILE", help="Where tokens are kept."
    ),
]


def server_options(address: str, tls: bool, ca_file: Path | None) -> list[str]:
    """The options to put in a suggested command, so that it reaches the same server."""
    is_implied = address == LOCAL_SERVER and not variable("SERVER")
    security = ["--ca-file", str(ca_file)] if ca_file else ["--tls"] if tls else []
    return security if is_implied else ["--server", address, *security]


def _unreachable(address: str, secure: bool, detail: str) -> str:
    from femhundre_client.addresses import host_and_port, proxy_for

    if proxy := proxy_for(address):
        host, _ = host_and_port(address)
        return f"cannot reach {address} through {proxy}: to go directly, add {host} to no_proxy ({detail})"
    tls = (
        "that it speaks TLS, with a certificate for that name from an authority that is known or in --ca-file"
        if secure
        else "add --tls or --ca-file if it speaks TLS"
    )
    return (
        f"no server answers at {address}. Check that `femhundre up` is running, that this is its gRPC port "
        f"and not the page's, and {tls} ({detail})"
    )


@asynccontextmanager
async def connected(
    address: str,
    tls: bool,
    ca_file: Path | None,
    patience: "Patience | None" = None,
    on_retry: "Callable[[FemhundreError], object] | None" = None,
) -> AsyncIterator["Client"]:
    """A client whose server has answered a ping. A failed call ends the command with a one-line error."""
    from femhundre_client import Client, FemhundreError
    from femhundre_client.terminal.tokens import TokenFile
    from femhundre_log.files.story import plain

    check_text({"the server's address": address})
    if "://" in address:
        raise OperatorError(f"name the server as HOST:PORT, such as {LOCAL_SERVER}, not as a URL")
    try:
        client = Client(
            server_address(address), tls=tls, ca_file=ca_file, patience=patience, on_retry=on_retry
        )
    except ValueError as error:
        raise OperatorError(f"{plain(address)}: {error}") from None
    except OSError as error:
        raise OperatorError(f"cannot read {ca_file}: {error.strerror}") from None
    async with client:
        try:
            await client.ping()
        except FemhundreError as error:
            raise OperatorError(plain(_unreachable(address, tls or bool(ca_file), error.message))) from None
        # Even a spectator must be a member of a members-only server.
        token_file = variable("TOKEN_FILE")
        TokenFile(Path(token_file) if token_file else None, address).back(client, variable("TOKEN"))
        try:
            yield client
        except FemhundreError as error:
            raise OperatorError(plain(str(error))) from None
