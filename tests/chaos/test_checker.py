"""A checker is worth what it can catch. Each test breaks the real services in one way, and plays on them."""

import asyncio
import re
import time
from collections import Counter
from contextlib import AsyncExitStack
from copy import deepcopy
from dataclasses import replace
from itertools import count

import pytest

import femhundre_engine as engine
from femhundre.v1.event_pb2 import MAKER_CLOCK
from femhundre.v1.tournament_pb2 import TOURNAMENT_STATE_PLAYING
from femhundre_log.table import commands, decider, schedule
from femhundre_log.table.game import fold
from femhundre_log.wire import public
from femhundre_services import gateway
from femhundre_services.game.deadlines import acting as deadlines
from femhundre_services.game.deadlines import clock
from femhundre_services.game.deadlines.acting import Deadlines
from femhundre_services.game.deadlines.uptime import Uptime
from femhundre_services.game.play import live
from femhundre_services.game.play.receipts import GameReceipts
from femhundre_services.game.watch import step
from femhundre_services.game.watch import watcher as watch
from femhundre_services.lobby.inbox.delivery import Mailbox
from femhundre_services.operations.hosting.services import hosting
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.settings import Settings
from femhundre_services.scoring.ratings import counting as tally
from femhundre_services.scoring.sheets import sums as sheet
from femhundre_services.store.redis.keys import stream_key
from femhundre_services.store.shared.games import GameLogs
from tests.chaos import viewers
from tests.chaos.checker import violations_in
from tests.chaos.history import History
from tests.chaos.tournaments import in_tournaments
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


def replace_players_at_once(patch, store):
    patch.setattr(schedule, "OVERDUE_AFTER", 0)
    patch.setattr(viewers, "_TRIES_TO_TAKE_A_SEAT", 0.5)


def forget_requests(patch, store):
    patch.setattr(GameReceipts, "version_of", lambda receipts, receipt: None)
    patch.setattr(viewers, "_REPEATS_AN_OLD_REQUEST", 0.5)


def drop_receipts(patch, store):
    wrap(patch, live, "new_commit", lambda original, *arguments: original(*arguments[:2]))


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
            watcher._cursor, watcher._view_is_due = watcher._live.head, watcher._with_views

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
        patch,
        decider,
        "_make_moves",
        lambda original, *asked: original(*asked) if next(moves) != 5 else 1 / 0,
    )


def misname_the_maker(patch, store):
    def write(original, publication, update, *rest):
        original(publication, update, *rest).maker = MAKER_CLOCK
        return update

    wrap(patch, public.Publication, "write", write)


def miscount_the_stock(patch, store):
    wrap(patch, engine, "view", lambda original, *asked: replace(original(*asked), stock_count=52))


def empty_the_stock(patch, store):
    """The changes for the next draw cannot be applied to such a view."""
    wrap(patch, engine, "view", lambda original, *asked: replace(original(*asked), stock_count=0))


def forget_a_legal_move(patch, store):
    """Only in the changes, which clients add to the view before."""
    forgotten = {engine.Discard(rank + suit) for rank in "369Q" for suit in "CDHS"}
    wrap(patch, step, "_move_changes", lambda original, move: b"" if move in forgotten else original(move))


def rate_everyone_as_new(patch, store):
    def rate(original, result, tallies):
        for each in tallies:
            each.rating.mu, each.rating.sigma = 25, 25 / 3
        original(result, tallies)

    wrap(patch, tally, "rate", rate)


def shorten_turns(patch, store):
    def set_time(original, moment, at):
        original(moment, at - 100)

    wrap(patch, decider, "set_time", set_time)


def run_the_clock_fast(patch, store):
    """The log agrees with itself, so only the clients' own clock can tell."""
    wrap(
        patch,
        clock,
        "due",
        lambda original, game, settings: original(game, settings) - 900 * bool(game.deadline),
    )

    def decided(original, game, command, settings):
        is_time_out = isinstance(command, commands.TimeOut)
        return original(game, command, settings, schedule.millis(game.deadline) if is_time_out else 0)

    wrap(patch, deadlines, "decided", decided)
    patch.setattr(Uptime, "since", lambda *_: 0)


def delaying(milliseconds, is_affected):
    def sabotage(patch, store):
        def due(original, game, settings):
            return original(game, settings) + (milliseconds if is_affected(game) else 0)

        wrap(patch, clock, "due", due)

    return sabotage


def extend_turns(patch, store):
    """Every other turn that runs out is begun anew."""
    time_outs = count()

    def decided(original, game, command, settings):
        if isinstance(command, commands.TimeOut) and next(time_outs) % 2:
            command = commands.ExtendTurn()
        return original(game, command, settings)

    wrap(patch, deadlines, "decided", decided)


async def recorded(store, host, patience=30, with_sockets=False, kinds=("bots", "players"), rated_games=0):
    """With no `kinds` of table, it holds a tournament."""
    hosted = [await host(**SETTINGS | {"bot_pause": 0}), await host("game", **SETTINGS | {"bot_pause": 0})]
    targets = {
        "game": [one.target for one in hosted],
        "lobby": [hosted[0].target],
        "scoring": [hosted[0].target],
    }
    history = History(shown_is_durable=True)
    async with AsyncExitStack() as stack:
        gateways = [gateway.serving(Settings(web_port=0), "", one.methods) for one in hosted if with_sockets]
        ports = [await stack.enter_async_context(each) for each in gateways]
        workload = await stack.enter_async_context(
            playing(history, targets, ports, tables=len(kinds), seed=0, kinds=kinds, target=50)
        )
        if not kinds:
            workload.hold_tournaments(seed=0)
            await eventually(
                lambda: any(line.points for t in history.tournaments for line in t.shown.entrants), 120
            )
        await eventually(lambda: history.games and all(game.watches for game in history.games))
        await eventually(lambda: workload.rated_games >= rated_games, 120)
        await workload.finish(store, patience)
    return history


def kinds_in(history):
    return {violation.kind for violation in violations_in(history)}


async def test_sound_services_give_no_violation(store, host):
    history = await recorded(
        store, host, with_sockets=True, kinds=("bots", "absent", "rated", "stepping", "told"), rated_games=1
    )
    assert violations_in(history, checked := Counter()) == []
    assert {"updates", "views", "changes", "rated games", "bot deadlines", "turns told"} <= set(+checked)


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
        ("wrong update", misname_the_maker),
        ("wrong view", miscount_the_stock),
        ("wrong view", empty_the_stock),
        ("wrong view", forget_a_legal_move),
        ("stuck", stop_the_bots),
        ("early", replace_players_at_once),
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


async def test_the_checker_catches_an_inbox_that_misses_a_turn(store, host, monkeypatch):
    wrap(monkeypatch, Mailbox, "put", lambda put, box, seat, news: news.version > 8 or put(box, seat, news))
    assert "untold" in kinds_in(await recorded(store, host, patience=2, kinds=("told",)))


async def test_the_checker_catches_a_heat_that_goes_wrong(store, host):
    history = await recorded(store, host, kinds=())
    assert violations_in(history, checked := Counter()) == []
    assert checked["heats"]
    for kind, spoil in {
        "doubled": lambda record: record.shown.heats[0].tables.pop(),
        "lost": lambda record: record.started[0].tables[0].seats.reverse(),
        "standings": lambda record: setattr(record.shown.entrants[0], "points", -1),
        "stuck": lambda record: setattr(record.shown, "state", TOURNAMENT_STATE_PLAYING),
    }.items():
        spoil((spoilt := deepcopy(history.tournaments))[0])
        assert kind in dict(in_tournaments(replace(history, tournaments=spoilt), Counter()))


async def test_the_checker_catches_ratings_that_a_rebuild_gets_wrong_too(store, host, monkeypatch):
    rate_everyone_as_new(monkeypatch, store)
    history = await recorded(store, host, kinds=("rated",), rated_games=4)
    assert kinds_in(history) == {"rating"}


@pytest.mark.parametrize(
    ("finding", "sabotage"),
    [
        ("early: .* gives a turn 900 ms", shorten_turns),
        ("early: .* ended a turn of 1 s after", run_the_clock_fast),
        ("late: version .* beats", delaying(3_600_000, lambda game: game.deadline)),
        ("late: half of the bots", delaying(1500, schedule.is_servers_turn)),
        ("late: .* no outage", extend_turns),
    ],
)
async def test_the_checker_catches_a_deadline_that_is_not_kept(finding, sabotage, store, host, monkeypatch):
    """The checker gives a busy machine the benefit of the doubt, so play goes on until there is none."""
    sabotage(monkeypatch, store)
    server = await host(**SETTINGS)
    targets = {name: [server.target] for name in ("game", "lobby", "scoring")}
    history = History(shown_is_durable=True)

    async def is_found():
        await asyncio.sleep(0.5)
        so_far = [game for game in history.games if game.is_timed]
        for game in so_far:
            game.log = await GameLogs(store).read(game.game_id)
        found = violations_in(replace(history, games=so_far))
        return any(re.match(finding, f"{kind}: {detail}") for kind, _, detail in found)

    async with playing(history, targets, tables=4, seed=0, kinds=("absent", "players", "bots"), target=50):
        await eventually(is_found, 180)


async def test_the_checker_catches_play_that_is_slow_to_resume(store, host, settings, monkeypatch):
    monkeypatch.setattr(clock, "LEASE", 5000)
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
            history.timed_deaths.append(death := time.monotonic())
            await doomed.aclose()
            await host("game", port=port, **SETTINGS)
            await eventually(lambda: history.last_news > death + 1)
    assert "slow" in kinds_in(history)
