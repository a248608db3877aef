"""Like test_checker.py, for the checks of what moves to the archive, and of prompt updates."""

import asyncio
import re
import time
from collections import Counter

import pytest

from femhundre.v1.game_pb2 import PlayResponse
from femhundre_services.game.archiving.due_games import DueGames
from femhundre_services.scoring.history import calls
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared import archiver, player_log
from femhundre_services.store.shared.audit_log import AuditLog
from femhundre_services.store.shared.results import ResultLog
from tests.chaos.checker import violations_in
from tests.chaos.historian import reading_the_past
from tests.chaos.history import Answer, GameRecord, History, Request, Watch
from tests.chaos.promptness import in_promptness
from tests.chaos.test_checker import wrap
from tests.chaos.workload import SETTINGS, playing
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


async def recorded(store, host, patience):
    server, history = await host(**SETTINGS, archive_after=0), History(shown_is_durable=True)
    targets = {name: [server.target] for name in ("game", "lobby", "scoring")}
    async with (
        playing(history, targets, tables=3, seed=0, kinds=("players",), target=50) as workload,
        reading_the_past(workload, store, 0) as historian,
    ):
        history.calm_from = time.monotonic()
        await eventually(lambda: len(history.names) > 2, 120)
        await workload.finish(store, 30)
        await historian.finish(store, patience)
    return history


def unfound(history, *findings):
    found = [f"{kind}: {detail}" for kind, _, detail in violations_in(history)]
    return [finding for finding in findings if not any(re.match(finding, each) for each in found)]


async def test_sound_services_give_no_violation(store, host):
    assert violations_in(await recorded(store, host, 60), checked := Counter()) == []
    assert all(checked[f"{kind} readings"] for kind in ("feed", "listing", "history", "records", "audit"))
    assert checked["updates after the faults"]


async def test_the_checker_catches_each_list_that_loses_an_entry(store, host, monkeypatch):
    async def all_but_first(original, *arguments):
        return (await original(*arguments))[1:]

    async def all_but_second(original, *arguments):
        return [entry for entry in await original(*arguments) if entry[0] != 2]

    wrap(monkeypatch, ResultLog, "stored", all_but_second)
    for owner, name in (calls, "newest"), (calls, "history"), (AuditLog, "_archived"):
        wrap(monkeypatch, owner, name, all_but_first)
    monkeypatch.setattr(player_log, "_rows_of", lambda *_, **__: {})
    findings = ("a feed", "a listing", "a history", "a member's records", r"\d+ renames have")
    assert not unfound(await recorded(store, host, 3), *(f"wrong past: {each}" for each in findings))


async def test_the_checker_catches_what_stays_in_redis(store, host, monkeypatch):
    async def do_nothing(*_):
        return True

    monkeypatch.setattr(DueGames, "keep_moving", lambda _: asyncio.Event().wait())
    monkeypatch.setattr(archiver, "evict", do_nothing)
    monkeypatch.setattr(player_log.PlayerLog, "move", do_nothing)
    monkeypatch.setattr(AuditLog, "move", do_nothing)
    findings = [f"the replicas did not archive {what}" for what in ("every game", "a player", "an audit")]
    findings += [".*:game:.* still names", ".*players.* is not empty", ".*audit.* is not empty"]
    assert not unfound(await recorded(store, host, 1), *(f"archive: {each}" for each in findings))


def test_the_checker_catches_archiving_that_is_not_shared():
    assert not unfound(History(True, archived_by=[0, 16, 0]), "archive: one replica")
    assert not violations_in(History(True, archived_by=[1, 15, 0]))


async def test_the_checker_catches_replicas_that_only_poll(store, host, monkeypatch):
    async def hear_nothing(*_):
        yield b""
        await asyncio.Event().wait()

    monkeypatch.setattr(Store, "listen", hear_nothing)
    hosted = [await host(**SETTINGS), await host("game", **SETTINGS)]
    targets = {
        "game": [one.target for one in hosted],
        "lobby": [hosted[0].target],
        "scoring": [hosted[0].target],
    }
    history = History(shown_is_durable=True, calm_from=time.monotonic())
    async with playing(history, targets, tables=4, seed=0, kinds=("bots",)):
        await eventually(
            lambda: any("took" in detail for _, detail in in_promptness(history, Counter())), 180
        )


@pytest.mark.parametrize(
    ("heard_at", "is_slow"),
    [(lambda version: version / 8, False), (lambda version: version // 100 * 5 + 5, True)],
    ids=["ever further behind", "every five seconds"],
)
def test_a_spectator_with_a_backlog_is_not_taken_for_one_whose_replica_polls(heard_at, is_slow):
    versions = range(1, 300)
    requests = [Request(0, "", version / 20, [Answer(0, version)]) for version in versions]
    messages = [
        (heard_at(version), PlayResponse(update={"cursor": {"version": version}}).SerializeToString())
        for version in versions
    ]
    history = History(True, [GameRecord("game", 0, requests, [Watch(None, messages)])], calm_from=0)
    assert bool(list(in_promptness(history, Counter()))) == is_slow
