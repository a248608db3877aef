"""Acts on each log whose time has come, on one replica at a time and at least once."""

import asyncio
from collections.abc import Awaitable, Callable

import structlog

from femhundre_services.store import clock
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.event_logs.folded import Event, Folded, State
from femhundre_services.store.event_logs.keys import Keys
from femhundre_services.store.event_logs.logs import EventLogs
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.script import Script
from femhundre_services.store.transaction import Transaction

Act = Callable[[Folded[State, Event]], Awaitable[int | None]]
"""Must be safe to repeat, and to call early. It may give the time at which to be called again."""

_LEASE = Script("femhundre_services.store.shared", "lease")
_BRING_FORWARD = Script("femhundre_services.store.shared", "bring_forward")
_LEASE_MILLISECONDS = 3000
_LEASED_AT_ONCE = 50
_log = structlog.get_logger()


async def make_due(store: Store, name: str, log_id: str) -> None:
    """Have a log of any kind acted on soon, although it has not changed."""
    writing = Transaction(store, (keys := Keys(name)).due)
    writing.write("ZADD", keys.due, 0, log_id)
    writing.announce(keys.channel, "due")
    await writing.commit()


async def keep_acting(logs: EventLogs[State, Event], act: Act[State, Event]) -> None:
    """A replica's loop. If `act` fails or the replica dies, the log comes up again when its lease ends."""
    acting: dict[str, asyncio.Task[None]] = {}
    leases: dict[str, int] = {}

    async def act_on(log_id: str) -> None:
        try:
            while log_id in leases:
                await _act_once(logs, act, log_id, leases.pop(log_id))
        except StoreUnavailable as error:
            _log.warning("store unavailable", loop=logs.name, cause=str(error))
        except Exception:
            _log.exception("fault", loop=logs.name)
        finally:
            del acting[log_id]
            leases.pop(log_id, None)
        waiter.wake()

    async def after_step(step: int) -> None:
        if step < 0:  # Otherwise a poll that was due in a second would wait for as long as the step.
            await logs.store.run(_BRING_FORWARD, [logs.keys.due], [-step], replicated=False)

    steps = clock.StepWatch(logs.store, logs.keys.due, after_step)
    with logs.wakeups.waiter() as waiter:
        try:
            async for _ in waiter:
                await steps.look(clock.now())
                lease = clock.now() + _LEASE_MILLISECONDS
                arguments = [clock.now(), lease, _LEASED_AT_ONCE]
                for leased in await logs.store.run(_LEASE, [logs.keys.due], arguments, replicated=False):
                    leases[log_id := leased.decode()] = lease
                    if log_id not in acting:
                        acting[log_id] = asyncio.create_task(act_on(log_id))
        finally:
            for task in acting.values():
                task.cancel()
            await asyncio.gather(*acting.values(), return_exceptions=True)


async def _act_once(logs: EventLogs[State, Event], act: Act[State, Event], log_id: str, lease: int) -> None:
    began, keys, again = clock.now(), logs.keys, None
    writing = Transaction(logs.store, keys.due)
    if log := await logs.read(log_id):
        again = await act(log)
        if again is None and (due := logs.due_at(log.state)) is not None and due > began:
            again = due
        writing.expect(keys.log(log_id), str(log.version + 1), None)
    writing.expect_score(keys.due, log_id, lease)
    if again is None:
        writing.write("ZREM", keys.due, log_id)
    else:
        writing.write("ZADD", keys.due, again, log_id)
    if not await writing.commit():
        # Whoever has a later lease acts next. Taking it from them would have two replicas alternate for ever.
        (writing := Transaction(logs.store, keys.due)).expect_score(keys.due, log_id, lease)
        writing.write("ZADD", keys.due, 0, log_id)
        await writing.commit()
