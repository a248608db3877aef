"""The one way to Redis, be it a single server or a Cluster."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from redis import exceptions
from redis.asyncio import RedisCluster
from redis.asyncio.connection import AbstractConnection

from femhundre_services.store.clients import Client
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.script import Script

Argument = bytes | str | int | float

_FAILURES = (exceptions.RedisError, exceptions.RedisClusterException, OSError)
_PASSING = (
    exceptions.AskError,
    exceptions.ClusterDownError,
    exceptions.OutOfMemoryError,
    exceptions.ReadOnlyError,
    exceptions.TryAgainError,
)
_PASSING_PREFIXES = ("BUSY", "MASTERDOWN", "MISCONF", "NOREPLICAS", "OOM", "UNBLOCKED")
_CONNECTIONS_PER_SERVER = 32


def _translated(error: Exception) -> Exception:
    """StoreUnavailable for trouble that passes. A reply such as WRONGTYPE is a fault and stays as it is."""
    is_fault = (
        isinstance(error, exceptions.ResponseError)
        and not isinstance(error, _PASSING)
        and not str(error).startswith(_PASSING_PREFIXES)
    )
    return error if is_fault else StoreUnavailable(str(error) or type(error).__name__)


class _Cancellable:
    """Raises a cancellation that redis-py has swallowed, as its `wait_for` can on Python 3.11.

    Without it a call could outlive its deadline, and a stream its client.
    """

    def __enter__(self) -> None:
        self._task = asyncio.current_task()
        self._before = self._task.cancelling() if self._task else 0

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is not asyncio.CancelledError and self._task and self._task.cancelling() > self._before:
            raise asyncio.CancelledError


async def _drop_if_closed(connection: AbstractConnection) -> None:
    """Or each idle connection to a node that has restarted would fail one call."""
    with suppress(*_FAILURES):
        if not (connection.is_connected and await connection.can_read()):
            return
    await connection.disconnect(nowait=True)


class Store:
    """Sends commands and scripts. Replies come as Redis sent them: bytes, integers, lists and None."""

    def __init__(self, client: Client, *, partitions: int, wait_replicas: int, timeout: float) -> None:
        self.client = client
        self.is_cluster = isinstance(client, RedisCluster)
        self.partitions = partitions
        self.wait_replicas = wait_replicas
        self._timeout = timeout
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
            if isinstance(error, exceptions.ReadOnlyError) and not isinstance(self.client, RedisCluster):
                # The primary has stepped down. A new connection looks its name up again.
                await self.client.connection_pool.disconnect(inuse_connections=False)
            raise _translated(error) from error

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

    async def _call_and_wait(self, *command: Argument) -> Any:
        try:
            try:
                return await self._send_with_wait(command)
            except exceptions.MovedError:
                # Nothing ran. An ordinary command makes the client learn where the slot has gone.
                await self.call("EXISTS", command[3])
                return await self._send_with_wait(command)
        except _FAILURES as error:
            raise _translated(error) from error

    async def _send_with_wait(self, command: Sequence[Argument]) -> Any:
        key = str(command[3])
        # WAIT covers only its own connection's writes, and the script may have written nothing.
        pulse = ("SET", f"{key.partition('}')[0]}}}:pulse", "1")
        wait = ("WAIT", self.wait_replicas, int(self._timeout * 500))
        async with self._connections, self._connection_to(key) as connection:
            with _Cancellable():
                await connection.send_packed_command(connection.pack_commands([command, pulse, wait]))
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

    async def listen(self, channel: str) -> AsyncIterator[bytes]:
        """Yield b"" once subscribed, then every message. Raises StoreUnavailable when the server goes quiet.

        Messages are only wake-ups: whoever listens must also read from its own cursor.
        """
        try:
            async with self._connection_to(channel) as connection:
                await connection.send_command("SUBSCRIBE", channel)
                pinged = False
                while True:
                    reply = await connection.read_response(timeout=self._timeout, disconnect_on_error=False)
                    if reply is None and pinged:
                        raise StoreUnavailable("the subscription went quiet")
                    if pinged := reply is None:
                        await connection.send_command("PING")
                    elif reply[0] != b"pong":
                        yield reply[2] if reply[0] == b"message" else b""
        except _FAILURES as error:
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
