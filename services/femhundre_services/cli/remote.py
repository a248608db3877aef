"""The options by which a command names a server, and the client that they give."""

import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from femhundre_services.cli.options import check_text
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


# gRPC tells why it could not connect only in prose. The first phrase that is found decides.
_PAGE = "{} is a web port, such as the page's: name the gRPC port, which `femhundre up` prints"
_DIAGNOSES = {
    "http1.x": _PAGE,
    "ALPN": _PAGE,
    "WRONG_VERSION_NUMBER": "{} does not speak TLS: leave out --tls and --ca-file",
    "CERTIFICATE_VERIFY_FAILED": "the certificate of {} is not trusted: name its authority with --ca-file",
    "Hostname Verification": "the certificate of {} is for another name: use that name in --server",
    "is not in peer certificate": "the certificate of {} is for another name: use that name in --server",
    "handshake": "TLS with {} failed: check the port, and that any --ca-file is a PEM certificate",
    "resolving": "cannot find the host of {}: name the server as HOST:PORT",
}
_HUNG_UP = ("Socket closed", "Connection reset")


def server_options(address: str, tls: bool, ca_file: Path | None) -> list[str]:
    """The words with which another command reaches the same server."""
    is_implied = address == LOCAL_SERVER and not os.environ.get("FEMHUNDRE_SERVER")
    security = ["--ca-file", str(ca_file)] if ca_file else ["--tls"] if tls else []
    return security if is_implied else ["--server", address, *security]


def _diagnosis(address: str, cause: str, secure: bool) -> str:
    for phrase, line in _DIAGNOSES.items():
        if phrase in cause:
            return line.format(address)
    if not secure and any(phrase in cause for phrase in _HUNG_UP):
        return f"{address} hung up: if it speaks TLS, add --tls or --ca-file"
    return f"no server answers at {address}; is `femhundre up` running? ({cause.rpartition(': ')[2]})"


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

    check_text({"the server's address": address})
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
            raise OperatorError(plain(_diagnosis(address, error.message, tls or bool(ca_file)))) from None
        try:
            yield client
        except FemhundreError as error:
            raise OperatorError(plain(str(error))) from None
