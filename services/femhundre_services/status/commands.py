"""`femhundre status`: how the services and the store are doing."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING

import typer

from femhundre.v1.admin_pb2 import GetStatusResponse
from femhundre_log.files.story import counted, plain
from femhundre_services.cli.options import JsonOption
from femhundre_services.cli.output import as_object
from femhundre_services.cli.place import Place, with_place

if TYPE_CHECKING:
    from femhundre_services.status.feature import Status

commands = typer.Typer()


@commands.command()
@with_place
def status(place: Place, as_json: JsonOption = False) -> None:
    """Show each service's health, scoring's lag, whether the store is durable, and the archive's backlog.

    Exits with 1 if a service has no live replica, the archive is down or locked, or a line says PROBLEM.
    """
    from femhundre_services.status.feature import read_status

    if place.server is None:
        found = place.on_store(read_status)
        print(json.dumps(asdict(found)) if as_json else _report(found, place.store_name))
        healthy = found.healthy
    else:
        answer = place.call(lambda client: client.admin.status())
        print(json.dumps(as_object(answer)) if as_json else _server_report(answer))
        healthy = answer.healthy
    if not healthy:
        raise typer.Exit(1)


def _serving(replicas: int) -> str:
    return f"serving, {replicas} replica{'s' * (replicas > 1)}" if replicas else "DOWN"


def _access(members_only: bool) -> str:
    return "members only" if members_only else "open to anyone"


def _durability(durable: bool | None) -> str:
    if durable is None:
        return "durability not checked, since Redis forbids CONFIG GET"
    return "durable" if durable else "NOT DURABLE"


def _server_report(answer: GetStatusResponse) -> str:
    rows = [(each.service, _serving(each.replicas)) for each in answer.services]
    rows += [
        ("lag", f"{answer.lag} games and results for scoring to read"),
        ("access", _access(answer.members_only)),
        ("store", _durability(None if answer.durability_unchecked else answer.durable)),
        ("memory", f"{answer.memory_mib:.1f} MiB"),
        ("games", f"{answer.live_games} live, {answer.games} in all"),
    ]
    if answer.HasField("archived_games"):
        rows.append(("archive", f"{answer.archived_games} games"))
    rows += [("PROBLEM", problem) for problem in answer.problems]
    return "\n".join(plain(f"{name:<9}{text}") for name, text in rows)


def _report(found: "Status", place: str) -> str:
    from femhundre_services.status.feature import skew_in_words

    rows = {name: _serving(service.replicas) for name, service in found.services.items()}
    store = found.store
    durability = ": ".join(filter(None, (_durability(store.durable), "; ".join(store.problems))))
    rows["lag"] = f"{found.lag} games and results for scoring to read"
    rows["access"] = _access(found.members_only)
    rows["store"] = f"{'Cluster' if store.cluster else 'single server'}, {durability}"
    rows["kept in"] = plain(place)
    rows["memory"] = f"{store.memory_bytes / 2**20:.1f} MiB"
    rows["games"] = f"{store.live_games} live, {store.games} in all"
    if skews := [f"{plain(host)} is {skew_in_words(skew)}" for host, skew in found.clock_skew.items()]:
        rows["clocks"] = f"SKEWED: {'; '.join(skews)}, which decides"
    archive = found.archive
    rows["archive"] = plain(
        f"{counted(archive.games, 'game')} in {archive.place}"
        if archive.healthy
        else f"DOWN: {archive.problem}"
    )
    overdue = f", the next overdue by {archive.overdue_seconds} s" if archive.overdue_seconds else ""
    rows["backlog"] = f"{counted(archive.backlog, 'ended game')} yet to move{overdue}"
    notes = [("PROBLEM", plain(problem)) for problem in (*found.damage, *found.capacity.problems)]
    notes += [("warning", plain(warning)) for warning in found.capacity.warnings]
    notes += [
        ("warning", plain(f"A restore has set data aside in {place}: delete it once all is well"))
        for place in found.replaced_data
    ]
    return "\n".join(f"{name:<9}{text}" for name, text in [*rows.items(), *notes])
