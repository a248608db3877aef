"""`femhundre status`: how the services and the store are doing."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING

import typer

from femhundre_services.cli.options import DataOption, JsonOption, RedisOption, store_name, with_store

if TYPE_CHECKING:
    from femhundre_services.operations.status import Status

commands = typer.Typer()


@commands.command()
def status(data: DataOption = None, redis: RedisOption = None, as_json: JsonOption = False) -> None:
    """Show each service's health, scoring's lag and whether the store is durable.

    Exits with 1 if a service has no live replica.
    """
    from femhundre_services.operations.status import read_status

    found = with_store(data, redis, read_status)
    print(json.dumps(asdict(found)) if as_json else _report(found, store_name(data, redis)))
    if not found.healthy:
        raise typer.Exit(1)


def _report(found: "Status", place: str) -> str:
    from femhundre_log.story import plain

    rows = {
        name: f"serving, {service.replicas} replica{'s' * (service.replicas > 1)}"
        if service.healthy
        else "DOWN"
        for name, service in found.services.items()
    }
    store = found.store
    durability = "durable" if store.durable else f"NOT DURABLE: {'; '.join(store.problems)}"
    rows["lag"] = f"{found.lag} games and results for scoring to read"
    rows["store"] = f"{'Cluster' if store.cluster else 'single server'}, {durability}"
    rows["kept in"] = plain(place)
    rows["memory"] = f"{store.memory_bytes / 2**20:.1f} MiB"
    rows["games"] = f"{store.live_games} live, {store.games} in all"
    return "\n".join(f"{name:<9}{text}" for name, text in rows.items())
