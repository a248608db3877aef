import asyncio
import random

import pytest
from structlog.testing import capture_logs

import femhundre_engine as engine
from femhundre.v1 import scoring_pb2 as api
from femhundre.v1.event_pb2 import GAME_END_OPERATOR
from femhundre_client import play_bot
from femhundre_log.table.game import fold
from femhundre_log.wire.codec import encode_rules
from femhundre_services.scoring.ratings.tallies import KEYS
from femhundre_services.scoring.sheets import scoreboards
from femhundre_services.scoring.sheets.sheets import Sheets
from femhundre_services.store.redis.keys import partition_of, stream_key
from femhundre_services.store.shared.games import GameLogs
from tests.scoring.club import assert_agrees, caught_up, game, id_of, members, reckless, rounds_of, scoreboard
from tests.support.callers import refusal
from tests.support.games import GameBuilder, played, setup_of, store_ended_game, store_game
from tests.support.house_rules import random_rules
from tests.support.waiting import eventually


def watch(scoring, game_id, **fields):
    return scoring.WatchScoreboard(game_id=game_id, **fields)


@pytest.mark.parametrize(
    ("seats", "rules"), [(2, {}), (4, {"high_ace": 25, "pile_penalty": 100}), (8, {"target": 400})]
)
async def test_a_scoreboard_equals_a_replay_in_every_round_and_seat(store, scoring, seats, rules):
    ended = await store_game(store, played(setup_of(seats, rules=rules), choose=reckless(1)))
    board = await scoreboard(scoring, ended.setup.game_id)
    assert_agrees(board, ended)
    assert any(score.penalties for scored in board.rounds for score in scored.scores)


async def test_a_scoreboard_equals_a_replay_under_any_house_rules(store, scoring):
    for seed in range(8):
        dice = random.Random(seed)
        rules = encode_rules(random_rules(dice, rounds=2, jokers=seed % 4))
        commits = played(setup_of(dice.randint(2, 6), rules=rules), seed, choose=reckless(seed))
        ended = await store_game(store, commits)
        assert_agrees(await scoreboard(scoring, ended.setup.game_id), ended)


async def test_a_round_in_which_nobody_goes_out_has_no_bonus(store, scoring):
    def stubborn(view):
        return view.legal_moves[-1] if view.drawn else engine.Draw()

    going = await store_game(store, played(setup_of(4), moves=200, choose=stubborn))
    board = await scoreboard(scoring, going.setup.game_id)
    assert_agrees(board, going)
    assert [score.bonus for score in board.rounds[0].scores] == [0, 0, 0, 0]


async def test_the_sums_in_the_events_are_never_copied(store, scoring):
    commits = game(3)
    honest = fold(commits)
    for event in (event for commit in commits for event in commit.events):
        for score in event.round_ended.scores:
            score.laid = score.in_hand = score.bonus = score.penalties = score.points = score.total = 7
    last = commits[-1].events[-1].game_ended
    last.totals[:], last.places[:], last.winners[:] = [7, 7, 7], [1, 1, 1], [0, 1, 2]
    await store_game(store, commits)
    assert_agrees(await scoreboard(scoring, id_of(commits)), honest)


async def test_a_read_covers_every_move_wherever_the_consumer_stands(store, scoring):
    commits, going = game(), None
    for start in range(0, len(commits), 7):
        going = await store_game(store, commits[start : start + 7], going)
        assert_agrees(await scoreboard(scoring, id_of(commits)), going)
        await caught_up(store)


async def test_a_game_that_no_consumer_has_reached_is_answered(store, stalled):
    ended = await store_game(store, game())
    assert_agrees(await scoreboard(stalled, ended.setup.game_id, min_version=ended.version), ended)


async def test_nothing_of_the_cards_shows_until_a_round_ends(store, scoring):
    first, second = (rounds_of(game(2, seed))[0][:-1] for seed in (0, 1))
    boards = []
    for commits in (first, second):
        await store_game(store, commits)
        boards.append(await scoreboard(scoring, id_of(commits)))
        boards[-1].ClearField("setup")
        boards[-1].ClearField("version")
    assert boards == [api.Scoreboard(totals=[0, 0], places=[1, 1])] * 2


async def test_a_leader_who_resigned_ranks_last_and_an_abandoned_game_has_no_winner(store, scoring):
    built = GameBuilder(3).play(until=lambda game: game.state.history)
    going = await built.store(store)
    leader = going.state.totals.index(max(going.state.totals))
    going = await built.resign(leader).store(store)
    assert (await scoreboard(scoring, going.setup.game_id)).places[leader] == 3
    ended = await built.abandon().store(store)
    board = await scoreboard(scoring, going.setup.game_id)
    assert_agrees(board, ended)
    assert (board.ended, board.winners[:]) == (GAME_END_OPERATOR, [])


async def test_min_version_waits_for_a_move_in_mid_round(store, scoring):
    commits = game()
    going = await store_game(store, commits[:3])
    asking = asyncio.create_task(scoreboard(scoring, id_of(commits), min_version=commits[3].version))
    await asyncio.sleep(0.1)
    assert not asking.done()
    await store_game(store, commits[3:4], going)
    assert (await asking).version == commits[3].version


async def test_a_version_that_does_not_come_is_refused(store, scoring, monkeypatch):
    monkeypatch.setattr(scoreboards, "_VERSION_WAIT_SECONDS", 0.1)
    going, ended = await store_game(store, game()[:3]), await store_game(store, game())
    for stored in (going, ended):
        asking = scoreboard(scoring, stored.setup.game_id, min_version=stored.version + 1)
        assert await refusal(asking) == "VERSION_NOT_REACHED"
    watching = watch(scoring, ended.setup.game_id, min_version=ended.version + 1)
    assert await refusal(watching.read()) == "VERSION_NOT_REACHED"


@pytest.mark.parametrize(
    ("game_id", "reason"),
    [("", "INVALID_REQUEST"), ("#cursor", "INVALID_REQUEST"), ("0" * 32, "GAME_NOT_FOUND")],
)
async def test_an_id_that_names_no_game_is_refused(scoring, game_id, reason):
    assert await refusal(scoreboard(scoring, game_id)) == reason
    assert await refusal(watch(scoring, game_id).read()) == reason


async def test_a_sheet_whose_commit_has_left_the_log_is_made_again(store, scoring):
    lost = game(2, 0)
    await store_game(store, lost)
    await caught_up(store)
    await store.call("DEL", stream_key(id_of(lost), store.partitions))
    # The same versions with other markers and other points, so that only the marker can tell.
    kept = game(2, 0, game_id=id_of(lost))
    for commit in kept:
        commit.marker = commit.marker // 2 + 1
    meld = next(event.melded for commit in kept for event in commit.events if event.HasField("melded"))
    meld.points[0] += 1
    restored = await store_game(store, kept)
    assert sum((await scoreboard(scoring, id_of(lost))).totals) == sum(restored.state.totals) + 1


@pytest.mark.parametrize("damage", ["garbage", "gap", "not a stream"])
async def test_an_unreadable_game_is_reported_and_holds_up_nothing(store, host, connect, damage):
    bad, good = game(game_id="0" * 32), game(game_id="0" * 31 + "1")
    key = stream_key(id_of(bad), store.partitions)
    await store_game(store, bad)
    if damage == "garbage":
        await store.call("XADD", key, "9999-1", "c", b"\xff\xff")
    elif damage == "gap":
        await store.call("XDEL", key, f"{bad[5].version}-{bad[5].marker}")
    else:
        await store.call("SET", key, "text")
    ended = await store_game(store, good)
    with capture_logs() as logs:
        scoring = await connect(await host("scoring"))
        await caught_up(store)
    assert [line["game_id"] for line in logs if line["event"] == "unreadable game"] == [id_of(bad)]
    assert await store.call("HEXISTS", *Sheets(GameLogs(store), 0).keys, id_of(good))
    answers = await asyncio.gather(refusal(scoreboard(scoring, id_of(bad))), scoreboard(scoring, id_of(good)))
    assert answers[0] == "GAME_UNREADABLE"
    assert_agrees(answers[1], ended)


async def test_a_watch_brings_each_round_and_ends_after_the_last(store, host, connect):
    scoring = await connect(await host("scoring", heartbeat=600))
    first, *rest = rounds_of(game(target=300))
    going = await store_game(store, first[:1])
    watching = watch(scoring, going.setup.game_id)
    assert_agrees((await watching.read()).scoreboard, going)
    for commits in (first[1:], *rest):
        going = await store_game(store, commits, going)
        assert_agrees((await watching.read()).scoreboard, going)
    assert not await watching.read()
    assert (await watching.code()).name == "OK"


async def test_a_quiet_watch_gets_heartbeats_and_nothing_older_than_it_asked_for(store, host, connect):
    scoring = await connect(await host("scoring", heartbeat=0.1))
    commits = game()
    going = await store_game(store, commits[:3])
    watching = watch(scoring, id_of(commits), min_version=going.version + 1)
    assert [(await watching.read()).HasField("scoreboard") for _ in range(2)] == [False, False]
    going = await store_game(store, commits[3:4], going)
    while not (message := await watching.read()).HasField("scoreboard"):
        pass
    assert_agrees(message.scoreboard, going)
    await store_game(store, commits[4:5], going)
    assert [(await watching.read()).HasField("scoreboard") for _ in range(2)] == [False, False]


async def test_watchers_share_their_reads_and_leave_nothing_behind(store, host, connect):
    async def reads():
        return (await store.call("INFO", "commandstats"))["cmdstat_xrange"]["calls"]

    replica = await host("scoring", heartbeat=600)
    scoring = await connect(replica)
    first, second, *_ = rounds_of(game(target=300))
    going = await store_game(store, first)
    tasks = len(asyncio.all_tasks())
    watches = [watch(scoring, going.setup.game_id) for _ in range(200)]
    await asyncio.gather(*(watching.read() for watching in watches))
    before = await reads()
    going = await store_game(store, second, going)
    for watching in watches:
        assert (await watching.read()).scoreboard.version == going.version
        watching.cancel()
    assert await reads() - before < 10
    await eventually(lambda: replica.process.admission.open_streams == 0)
    await eventually(lambda: len(asyncio.all_tasks()) <= tasks)


@pytest.mark.slow
async def test_a_finished_game_of_four_takes_under_3_kb_of_projections(store, scoring):
    players = await members(store, 4)
    count = 40
    for number in range(count):
        commits = game(players, number % 4, target=500, rated=True, game_id=f"{number:032x}")
        await store_ended_game(store, commits)
    await caught_up(store)
    keys = [*Sheets(GameLogs(store), partition_of(id_of(commits), store.partitions)).keys, *KEYS]
    used = sum([await store.call("MEMORY", "USAGE", key, "SAMPLES", 0) for key in keys])
    assert 1000 < used / count < 3000


async def test_a_game_played_through_the_services_is_scored_and_counted(server):
    me = await server.sign_up("Åse")
    table = await me.tables.create(seats=2, bots=["steady"], rules=engine.Rules(target=100))
    playing = await me.tables.start(table.table_id)
    last = await play_bot(playing, engine.BOTS["steady"])
    assert (await playing.scoreboard(min_version=last.cursor.version)).totals[:] == [
        s.total for s in last.seats
    ]

    async def counted():
        return (await me.stats()).games == 1

    await eventually(counted)
