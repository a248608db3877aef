"""The options by which a command names a server, and the client that they give."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre_client import Client, FemhundreError, Patience

LOCAL_SERVER = "127.0.0.1:50051"

ServerOption = Annotated[
    str, typer.Option("--server", envvar="FEMHUNDRE_SERVER", metavar="HOST:PORT", help="The server.")
]
TlsOption = Annotated[bool, typer.Option("--tls", envvar="FEMHUNDRE_TLS", help="Connect with TLS.")]
CaFileOption = Annotated[
    Path | None,
    typer.Option(
        "--ca-file",
        envvar="FEMHUNDRE_CA_FILE",
        metavar="FILE",
        help="Connect with TLS, trusting the authority in this PEM file.",
    ),
]


@asynccontextmanager
async def connected(
    address: str,
    tls: bool,
    ca_file: Path | None,
    patience: "Patience | None" = None,
    on_retry: "Callable[[FemhundreError], object] | None" = None,
) -> AsyncIterator["Client"]:
    """A client of a server that has answered. A call that fails ends the command with one line."""
    from femhundre_client import Client, FemhundreError
    from femhundre_log.story import plain

    if "://" in address:
        raise OperatorError(f"name the server as HOST:PORT, such as {LOCAL_SERVER}, not as a URL")
    try:
        client = Client(address, tls=tls, ca_file=ca_file, patience=patience, on_retry=on_retry)
    except OSError as error:
        raise OperatorError(f"cannot read {ca_file}: {error.strerror}") from None
    async with client:
        try:
            await client.ping()
        except FemhundreError as error:
            cause = plain(error.message.rpartition("last error: ")[2])
            raise OperatorError(
                f"no server answers at {address}; is `femhundre up` running? ({cause})"
            ) from None
        try:
            yield client
        except FemhundreError as error:
            raise OperatorError(plain(str(error))) from None
