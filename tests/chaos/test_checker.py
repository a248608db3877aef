"""A checker is worth what it can catch. Each test breaks the real services in one way, and plays on them."""

import time
from contextlib import AsyncExitStack
from itertools import count

import pytest

import femhundre_engine as engine
from femhundre_log import fold, public
from femhundre_services.game import changes, live, schedule, step, watch
from femhundre_services.game.deadlines import Deadlines
from femhundre_services.game.receipts import Receipts
from femhundre_services.operations.hosting import hosting
from femhundre_services.runtime.errors import ApiError
from femhundre_services.scoring import sheet
from femhundre_services.store.games import GameLogs
from femhundre_services.store.keys import stream_key
from tests.chaos import viewers
from tests.chaos.checker import violations_in
from tests.chaos.history import History
from tests.chaos.workload import SETTINGS, playing
from tests.support.children import lasting_port
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


def wrap(patch, owner, name, replacement):
    """`replacement` gets the original as its first argument."""
    original = getattr(owner, name)
    patch.setattr(owner, name, lambda *arguments, **keywords: replacement(original, *arguments, **keywords))


def lose_moves(patch, store):
    """Now and then the store drops a commit that it has acknowledged."""
    appends = count(1)

    async def append(original, logs, asked):
        accepted = await original(logs, asked)
        if accepted and asked.commits and not asked.milestone and next(appends) % 15 == 0:
            (commit,) = asked.commits
            key = stream_key(asked.game_id, store.partitions)
            entries = await store.call("XRANGE", key, "-", f"({commit.version}-{commit.marker}")
            await store.call("UNLINK", f"{key}:copy")
            for entry_id, fields in entries:
                await store.call("XADD", f"{key}:copy", entry_id, *fields)
            await store.call("RENAME", f"{key}:copy", key)
        return accepted

    wrap(patch, GameLogs, "append", append)


def forget_requests(patch, store):
    patch.setattr(Receipts, "version_of", lambda receipts, receipt: None)
    patch.setattr(viewers, "_REPEATS_AN_OLD_REQUEST", 0.5)


def drop_receipts(patch, store):
    wrap(patch, live, "commit_of", lambda original, *arguments: original(*arguments[:4]))


def sending_some_updates(times):
    def sabotage(patch, store):
        async def send(original, watcher, response, sent=None):
            for _ in range(times if sent and watcher._viewer is None and sent.head.version % 7 == 0 else 1):
                await original(watcher, response, sent)

        wrap(patch, watch.Watcher, "_send", send)

    return sabotage


def hide_changes_of_history(patch, store):
    lose_moves(patch, store)

    async def send_next(original, watcher, game):
        try:
            await original(watcher, game)
        except ApiError:
            watcher._cursor, watcher._view_is_owed = watcher._live.head, True

    wrap(patch, watch.Watcher, "_send_next", send_next)


def show_drawn_cards(patch, store):
    def redact(original, event, *rest):
        return event if isinstance(event, engine.Drew) else original(event, *rest)

    wrap(patch, engine, "redact", redact)


def show_face_down_cards(patch, store):
    patch.setattr(step, "view_of", lambda game: public.view_of(game, reveal=True))


def stop_the_bots(patch, store):
    patch.setattr(Deadlines, "_start", lambda *_: None)


def miscount(patch, store):
    def score_round(original, scores, ended):
        original(scores, ended)
        scores.scoreboard.totals[0] += 5

    wrap(patch, sheet, "_score_round", score_round)


def stack_the_pack(patch, store):
    """The deal comes from another seed than the one that the game commits to."""

    def start(original, seats, seed, rules):
        return (original(seats, seed, rules)[0], *original(seats, bytes(32), rules)[1:])

    wrap(patch, engine, "start", start)


def fail_a_move(patch, store):
    moves = count()
    wrap(
        patch, changes, "make_moves", lambda original, *asked: original(*asked) if next(moves) != 5 else 1 / 0
    )


async def recorded(store, host, patience=30):
    kinds = "bots", "players"
    hosted = [await host(**SETTINGS | {"bot_pause": 0}), await host("game", **SETTINGS | {"bot_pause": 0})]
    targets = {
        "game": [one.target for one in hosted],
        "lobby": [hosted[0].target],
        "scoring": [hosted[0].target],
    }
    history = History(shown_is_durable=True)
    async with playing(history, targets, tables=len(kinds), seed=0, kinds=kinds, target=50) as workload:
        await eventually(lambda: history.games and all(game.watches for game in history.games))
        await workload.finish(store, patience)
    return history


def kinds_in(history):
    return {violation.kind for violation in violations_in(history)}


async def test_sound_services_give_no_violation(store, host):
    assert violations_in(await recorded(store, host)) == []


@pytest.mark.parametrize(
    ("kind", "sabotage"),
    [
        ("lost", lose_moves),
        ("doubled", forget_requests),
        ("repeat refused", forget_requests),
        ("invented", drop_receipts),
        ("gap", sending_some_updates(0)),
        ("repeat", sending_some_updates(2)),
        ("untold change", hide_changes_of_history),
        ("leak", show_drawn_cards),
        ("leak", show_face_down_cards),
        ("stuck", stop_the_bots),
        ("scoreboard", miscount),
        ("unverified", stack_the_pack),
        ("error", fail_a_move),
    ],
)
async def test_the_checker_catches(kind, sabotage, store, host):
    with pytest.MonkeyPatch.context() as patch:
        sabotage(patch, store)
        history = await recorded(store, host, patience=3)
    assert kind in kinds_in(history)


async def test_the_checker_catches_play_that_is_slow_to_resume(store, host, settings, monkeypatch):
    monkeypatch.setattr(schedule, "LEASE", 3500)
    pace, history = SETTINGS | {"bot_pause": 0.3}, History(shown_is_durable=True)
    async with AsyncExitStack() as doomed:
        others = await host("lobby", "scoring", **pace)
        first = await doomed.enter_async_context(hosting(settings(**pace), ["game"]))
        port = lasting_port()
        targets = {
            "game": [first.target, f"127.0.0.1:{port}"],
            "lobby": [others.target],
            "scoring": [others.target],
        }
        async with playing(history, targets, tables=1, seed=0, kinds=("bots",)):

            async def a_bot_is_to_move():
                commits = history.moves and await GameLogs(store).read(history.games[0].game_id)
                return commits and schedule.is_servers_turn(fold(commits))

            await eventually(a_bot_is_to_move)
            history.timed_deaths.append(death := time.time())
            await doomed.aclose()
            await host("game", port=port, **SETTINGS)
            await eventually(lambda: history.last_news > death + 1)
    assert "slow" in kinds_in(history)
