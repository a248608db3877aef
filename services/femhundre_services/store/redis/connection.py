"""The one way to Redis, be it a single server or a Cluster."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any

from redis import exceptions
from redis.asyncio import RedisCluster
from redis.asyncio.connection import AbstractConnection

from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.redis.clients import Client
from femhundre_services.store.redis.keys import is_wake_channel
from femhundre_services.store.redis.script import Script

if TYPE_CHECKING:
    from femhundre_services.store.archive.connection import Archive

Argument = bytes | str | int | float

_FAILURES = (exceptions.RedisError, exceptions.RedisClusterException, OSError)
_TRANSIENT = (
    exceptions.AskError,
    exceptions.ClusterDownError,
    exceptions.OutOfMemoryError,
    exceptions.ReadOnlyError,
    exceptions.TryAgainError,
)
_TRANSIENT_PREFIXES = ("BUSY", "MASTERDOWN", "MISCONF", "NOREPLICAS", "OOM", "UNBLOCKED")
_CONNECTIONS_PER_SERVER = 32


def _translated(error: Exception) -> Exception:
    """StoreUnavailable for a transient error. A reply such as WRONGTYPE shows a bug, and stays as it is."""
    is_fault = (
        isinstance(error, exceptions.ResponseError)
        and not isinstance(error, _TRANSIENT)
        and not str(error).startswith(_TRANSIENT_PREFIXES)
    )
    cause = str(error) or type(error).__name__
    if isinstance(error, exceptions.OutOfMemoryError):
        cause = f"Redis is full: {cause}"
    elif cause.startswith("NOREPLICAS"):
        cause += " (A data folder's Redis answers so while its disk is full.)"
    return error if is_fault else StoreUnavailable(cause)


class _Cancellable:
    """Raises a cancellation that redis-py has swallowed, as its `wait_for` can on Python 3.11.

    Without it a call could outlive its deadline, and a stream its client.
    """

    def __init__(self) -> None:
        self._task = asyncio.current_task()
        self._before = self._task.cancelling() if self._task else 0

    def check(self) -> None:
        if self._task and self._task.cancelling() > self._before:
            raise asyncio.CancelledError

    def __enter__(self) -> None:
        self.check()

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is not asyncio.CancelledError:
            self.check()


async def _drop_if_closed(connection: AbstractConnection) -> None:
    """Reconnect if the node has closed this pooled connection. Otherwise its next call would fail."""
    with suppress(*_FAILURES):
        if not (connection.is_connected and await connection.can_read()):
            return
    await connection.disconnect(nowait=True)


class Store:
    """Sends commands and scripts. Replies come as Redis sent them: bytes, integers, lists and None."""

    archive: "Archive"
    """The store's other half, which `open_store` sets."""

    def __init__(
        self, client: Client, url: str, *, partitions: int, wait_replicas: int, timeout: float
    ) -> None:
        self.client = client
        self.is_cluster = isinstance(client, RedisCluster)
        self.is_on_this_machine = "path" in client.get_connection_kwargs()
        """True for a unix socket."""
        self.partitions = partitions
        self.is_older = False
        """Whether it has yet to be upgraded. Until then, only its logs can be read."""
        self.wait_replicas = wait_replicas
        self.url = url
        """Of the server that was first reached. It may hold a password."""
        self._timeout = timeout
        self._step_downs = 0
        # In a Cluster, calls that hang on one frozen node must leave room for the others.
        self._connections = asyncio.Semaphore(_CONNECTIONS_PER_SERVER * (8 if self.is_cluster else 1))

    def slot_groups(self) -> list[list[int]]:
        """The partitions, in the largest groups that one script may touch."""
        everything = range(self.partitions)
        return [[partition] for partition in everything] if self.is_cluster else [list(everything)]

    async def call(self, *command: Argument) -> Any:
        """Send one command. Writes that are acknowledged to a client go through `run` instead."""
        try:
            async with self._connections:
                with _Cancellable():
                    return await self.client.execute_command(*command)
        except _FAILURES as error:
            await self._notice_step_down(error)
            raise _translated(error) from error

    async def members(self, key: str) -> set[str]:
        return {member.decode() for member in await self.call("SMEMBERS", key)}

    async def _notice_step_down(self, error: Exception) -> None:
        """Leave a primary that has become a replica. A new connection looks its name up again."""
        if isinstance(error, exceptions.ReadOnlyError) and not isinstance(self.client, RedisCluster):
            self._step_downs += 1
            await self.client.connection_pool.disconnect(inuse_connections=False)

    async def run(
        self,
        script: Script,
        keys: Sequence[Argument],
        arguments: Sequence[Argument] = (),
        *,
        replicated: bool | None = None,
    ) -> Any:
        """Run a script on keys that share a hash tag.

        With `replicated`, the default for a script that writes, it returns only once the set number of
        replicas hold all that the script wrote or saw.
        """
        waits = self.wait_replicas and (script.writes if replicated is None else replicated)
        send = self._call_and_wait if waits else self.call
        try:
            return await send("EVALSHA", script.sha, len(keys), *keys, *arguments)
        except exceptions.NoScriptError:
            return await send("EVAL", script.source, len(keys), *keys, *arguments)

    def server_of(self, key: str) -> str:
        """The Cluster node that last served the key. Empty on a single server, or if none is known."""
        if isinstance(self.client, RedisCluster):
            with suppress(*_FAILURES):
                return node.name if (node := self.client.get_node_from_key(key)) else ""
        return ""

    async def run_each(self, script: Script, calls: Sequence[tuple[list[str], list[Argument]]]) -> list[Any]:
        """Run a script, which must be safe to repeat, for several slots of one node in one round trip."""
        if len(calls) == 1:
            return [await self.run(script, *calls[0])]
        if self.wait_replicas:
            return await asyncio.gather(*(self.run(script, *call) for call in calls))
        commands = [("EVALSHA", script.sha, len(keys), *keys, *arguments) for keys, arguments in calls]
        replies = {}
        try:
            async with self._connections, self._connection_to(calls[0][0][0]) as connection:
                with _Cancellable():
                    await connection.send_packed_command(connection.pack_commands(commands))
                for index in range(len(calls)):
                    with suppress(exceptions.ResponseError):
                        replies[index] = await connection.read_response()
        except _FAILURES as error:
            raise _translated(error) from error
        # `run` follows a slot that has moved, loads a missing script, and reports any other refusal.
        return [replies[n] if n in replies else await self.run(script, *call) for n, call in enumerate(calls)]

    async def _call_and_wait(self, *command: Argument) -> Any:
        try:
            try:
                return await self._send_with_wait(command)
            except exceptions.MovedError:
                # Nothing ran. An ordinary command makes the client learn where the slot has gone.
                await self.call("EXISTS", command[3])
                return await self._send_with_wait(command)
        except _FAILURES as error:
            await self._notice_step_down(error)
            raise _translated(error) from error

    async def _send_with_wait(self, command: Sequence[Argument]) -> Any:
        key = str(command[3])
        # WAIT covers only its own connection's writes, and the script may have written nothing.
        dummy_write = ("SET", f"{key.partition('}')[0]}}}:pulse", "1")
        wait = ("WAIT", self.wait_replicas, int(self._timeout * 500))
        async with self._connections, self._connection_to(key) as connection:
            with _Cancellable():
                await connection.send_packed_command(connection.pack_commands([command, dummy_write, wait]))
            reply = await connection.read_response()
            try:
                _, replicas = [await connection.read_response() for _ in range(2)]
            except exceptions.ResponseError as error:
                raise StoreUnavailable(f"the replicas could not be asked: {error}") from error
        if replicas < self.wait_replicas:
            raise StoreUnavailable(f"only {replicas} of {self.wait_replicas} replicas confirmed the write")
        return reply

    @asynccontextmanager
    async def _connection_to(self, key: str) -> AsyncIterator[AbstractConnection]:
        """A connection to the key's primary, closed on failure since replies may be left unread."""
        client = self.client
        if isinstance(client, RedisCluster):
            await client.initialize()  # renews the map of slots if a failure has put it in doubt
            node = client.get_node_from_key(key)
            if node is None:
                raise StoreUnavailable("no node serves the slot")
            connection = node.acquire_connection()
        else:
            connection = await client.connection_pool.get_connection()  # type: ignore[no-untyped-call]
        try:
            if self.is_cluster:
                await _drop_if_closed(connection)
            yield connection
        except BaseException:
            await connection.disconnect(nowait=True)
            raise
        finally:
            if isinstance(client, RedisCluster):
                node.release(connection)  # type: ignore[union-attr]
            else:
                await client.connection_pool.release(connection)

    def _primary_of(self, key: str) -> tuple[str, int]:
        """A value that changes when some call finds that the key has another primary."""
        return self.server_of(key), self._step_downs

    async def listen(self, *channels: str) -> AsyncIterator[bytes]:
        """Yield b"" once subscribed, then every message. See `Wakeups`.

        It fails when the server goes quiet or is no longer the primary. A replica would keep the subscription
        alive, but an append is announced only if the primary itself has listeners.
        """
        is_sharded, primary = is_wake_channel(channels[0]), self._primary_of(channels[0])
        cancellable = _Cancellable()  # made first, to notice a cancellation lost in connecting or sending
        try:
            async with self._connection_to(channels[0]) as connection:
                await connection.send_command("SSUBSCRIBE" if is_sharded else "SUBSCRIBE", *channels)
                pinged, timeout = False, self._timeout
                while True:
                    with cancellable:
                        reply = await connection.read_response(timeout=timeout, disconnect_on_error=False)
                    if self._primary_of(channels[0]) != primary:
                        raise StoreUnavailable("another server has become the primary")
                    if reply is None and pinged:
                        raise StoreUnavailable("the subscription went quiet")
                    if pinged := reply is None:
                        await connection.send_command("PING")
                    elif reply[0] == b"sunsubscribe":
                        raise StoreUnavailable("the channel's slot has moved to another node")
                    elif reply[0] != b"pong":
                        yield reply[2] if reply[0].endswith(b"message") else b""
        except _FAILURES as error:
            cancellable.check()
            raise _translated(error) from error

    async def ask_primaries(self, *command: Argument) -> list[Any]:
        """Send a command such as INFO to every primary."""
        if not isinstance(self.client, RedisCluster):
            return [await self.call(*command)]
        try:
            await self.client.initialize()
            return [await node.execute_command(*command) for node in self.client.get_primaries()]
        except _FAILURES as error:
            raise _translated(error) from error
