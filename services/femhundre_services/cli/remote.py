"""The options that name a server, and the client that connects to it."""

import shlex
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from femhundre_log.files.story import plain
from femhundre_services.cli.option_groups import with_options
from femhundre_services.cli.options import check_text, run
from femhundre_services.cli.values import ADDRESS, PATH, or_unset
from femhundre_services.runtime.typed_values import server_address, unquoted, variable
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre_client import Client, FemhundreError, Patience
    from femhundre_client.terminal.tokens import TokenFile

Result = TypeVar("Result")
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
    str | None, typer.Option("--token", help="Be the player who has this token. Default: FEMHUNDRE_TOKEN.")
]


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


@dataclass(frozen=True)
class Server:
    """Each field is an option."""

    server: ServerOption = LOCAL_SERVER
    tls: TlsOption = False
    ca_file: CaFileOption = None
    token: TokenOption = None
    token_file: Annotated[
        Path | None,
        PATH,
        typer.Option(metavar="FILE", help="Where tokens are kept. Default: FEMHUNDRE_TOKEN_FILE."),
    ] = None

    @property
    def given_token(self) -> str | None:
        return unquoted(self.token or "") or variable("TOKEN")

    @property
    def token_path(self) -> Path | None:
        return Path(path) if (path := self.token_file or variable("TOKEN_FILE")) else None

    @property
    def tokens(self) -> "TokenFile":
        from femhundre_client.terminal.tokens import TokenFile

        return TokenFile(self.token_path, self.server)

    def as_options(self) -> list[str]:
        """What to put in a suggested command, so that it reaches the same server."""
        is_implied = self.server == LOCAL_SERVER and not variable("SERVER")
        security = ["--ca-file", str(self.ca_file)] if self.ca_file else ["--tls"] if self.tls else []
        return security if is_implied else ["--server", self.server, *security]

    def signed_in(self, client: "Client") -> "Client":
        """As --token says, or else as the player who last played on that server from here."""
        if chosen := self.given_token or next(iter(self.tokens.tokens()), None):
            return client.sign_in(chosen.strip())
        command = shlex.join(["femhundre", "account", "sign-in", *self.as_options()])
        raise OperatorError(f"nobody is signed in here: sign in first with `{command}`, or give --token")

    def call(
        self, work: Callable[["Client"], Awaitable[Result]], patience: "Patience | None" = None
    ) -> Result:
        async def connect() -> Result:
            async with self.connected(patience) as client:
                return await work(client)

        return run(connect())

    def call_signed_in(
        self, work: Callable[["Client"], Awaitable[Result]], patience: "Patience | None" = None
    ) -> Result:
        return self.call(lambda client: work(self.signed_in(client)), patience)

    @asynccontextmanager
    async def connected(
        self, patience: "Patience | None" = None, on_retry: "Callable[[FemhundreError], object] | None" = None
    ) -> AsyncIterator["Client"]:
        """A client whose server has answered a ping. A failed call ends the command with a one-line error."""
        from femhundre_client import Client, FemhundreError

        address, tls, ca_file = self.server, self.tls, self.ca_file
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
                raise OperatorError(
                    plain(_unreachable(address, tls or bool(ca_file), error.message))
                ) from None
            self.tokens.back(client, self.given_token)  # Even a spectator must be a member of a closed club.
            try:
                yield client
            except (FemhundreError, ValueError) as error:  # The client raises the second for what was typed.
                raise OperatorError(plain(str(error))) from None


@contextmanager
def unless_read_only() -> Iterator[None]:
    """Around a check that the caller is an admin, where a read-only token sees as much."""
    from femhundre_client import ErrorReason, FemhundreError

    try:
        yield
    except FemhundreError as error:
        if error.reason != ErrorReason.TOKEN_READ_ONLY:
            raise


with_server = with_options(Server)
