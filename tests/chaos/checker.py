"""Judges a history. It calls no service, and works out by itself what each viewer should have got."""

import io
import math
import re
from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

from femhundre.v1.event_pb2 import MAKER_PLAYER
from femhundre.v1.game_pb2 import MakeMovesResponse, PlayResponse
from femhundre_log import LogError, read_game
from femhundre_log.table.game import fold
from femhundre_log.table.result import result_of
from femhundre_services.game.play.receipts import receipt_of
from tests.chaos.contents import CARD, in_contents, position
from tests.chaos.deadlines import Timekeeper
from tests.chaos.inboxes import in_inboxes
from tests.chaos.past import in_past
from tests.chaos.promptness import in_promptness
from tests.chaos.ratings import in_ratings
from tests.chaos.replay import Replay
from tests.chaos.tournaments import in_tournaments

RESUME_SECONDS = 2


class Violation(NamedTuple):
    kind: str
    where: str
    detail: str


def violations_in(history, tally=None):
    """The counter `tally` is told how much was checked."""
    tally = Counter() if tally is None else tally
    timekeeper, results, found = Timekeeper(history), defaultdict(list), []
    for result in history.results:
        results[result.setup.game_id].append(result)
    for record in history.games:
        in_game = _in_game(record, results[record.game_id], history, timekeeper, tally)
        found += [Violation(kind, record.game_id, detail) for kind, detail in in_game]
    in_run = [
        *_in_run(history),
        *timekeeper.in_run(),
        *in_past(history, tally),
        *in_promptness(history, tally),
        *in_tournaments(history, tally),
    ]
    if not any(violation.kind == "unverified" for violation in found):  # such a log may not replay
        in_run += in_ratings(history, tally)
    tally.update({"clock deadlines": len(timekeeper.clocks_late), "bot deadlines": len(timekeeper.bots_late)})
    return [Violation(kind, "run", detail) for kind, detail in in_run] + found


def pauses_in(history):
    """For each timed kill of a replica, the longest wait for an update after it, and in the second before.

    It looks at the games with no clock, where nobody waits for anything but the server.
    """
    gaps = [
        gap
        for record in (history.games if history.timed_deaths else ())
        if not (record.log and record.log[0].events[0].game_started.setup.turn_seconds)
        for watch in record.watches
        if not (watch.is_late or watch.is_pinned)
        for gap in pairwise(at for at, message in _parsed(watch) if message and message.HasField("update"))
    ]
    return [
        (
            max((end - max(at, death) for at, end in gaps if at < death + 1 and end > death), default=0),
            max((end - at for at, end in gaps if death - 1 < at and end < death), default=0),
        )
        for death in history.timed_deaths
    ]


def _parsed(watch):
    """A PlayResponse is a WatchGameResponse with one more field."""
    return [(at, None if data is None else PlayResponse.FromString(data)) for at, data in watch.messages]


def _in_run(history):
    yield from (("error", surprise) for surprise in history.surprises)
    yield from (("scoreboard", difference) for difference in history.audit)
    for reason, message in history.errors:
        if reason in ("INTERNAL_ERROR", "GAME_UNREADABLE", "REQUEST_ID_REUSED", "TOKEN_INVALID"):
            yield "error", f"a client got {reason}"
        if CARD.search(message):
            yield "leak", f"an error names a card: {message}"
    lacked_room = any(fault.name.startswith("fill_") for fault in history.faults)
    for line in history.service_logs.splitlines():
        is_due = lacked_room and '"event": "cannot store"' in line
        if ('"level": "error"' in line and not is_due) or line.startswith("Traceback"):
            yield "error", f"a service logged {line[-600:]}"
        if CARD.search(line):
            yield "leak", f"a log line names a card: {line[:200]}"
    if set(history.tokens) & set(re.findall(r"[\w-]{32,}", history.service_logs)):
        yield "leak", "a log line holds a token"
    for pause, usual in pauses_in(history):
        # Resuming takes a few round trips, and on a busy machine those alone are slow.
        if pause > RESUME_SECONDS + 4 * usual:
            yield "slow", f"play stood still for {pause:.2f} s after a replica's death"


def _in_game(record, results, history, timekeeper, tally):
    if not record.log:
        yield ("lost", "the game has no log") if record.game_id else ("stuck", "the game never started")
        return
    try:
        game = fold(record.log)
    except LogError as error:
        yield "unverified", str(error)
        return
    watches = [_parsed(watch) for watch in record.watches]
    first_seen, first_sent = _first_seen(record, watches), {}
    yield from _in_requests(record, first_seen, first_sent)
    stored = set(map(position, record.log))
    for messages in watches:
        yield from _in_order(messages, stored, game, history.shown_is_durable)
    yield from in_contents(record, watches, history, tally)
    yield from timekeeper.in_game(record, first_seen, first_sent)
    yield from in_inboxes(record, game, history, tally)
    if not game.state.ended:
        yield "stuck", f"it stands at version {game.version}"
        return
    yield from _in_scores(record, results, game, history.shown_is_durable)
    try:
        if read_game(io.BytesIO(record.file.encode()), verify=True).view().cursor.marker != game.marker:
            yield "unverified", "the downloaded log is not the stored one"
    except LogError as error:
        yield "unverified", str(error)


def _first_seen(record, watches):
    """When any client first heard of each commit."""
    replies = [(reply.at, MakeMovesResponse.FromString(reply.data)) for reply in record.replies]
    first = {}
    for messages in (replies, *watches):
        for at, message in messages:
            if message is not None and message.HasField("update"):
                key = position(message.update.cursor)
                first[key] = min(at, first.get(key, at))
    return first


def _in_requests(record, first_seen, first_sent):
    """It also notes in `first_sent` when each of the players' commits was first asked for."""
    caused = defaultdict(list)
    for commit in record.log:
        if commit.maker == MAKER_PLAYER:
            caused[commit.receipt.seat, commit.receipt.id].append(commit)
    for request in record.requests:
        commits = caused.pop((request.seat, receipt_of(request.seat, request.request_id, "").id), [])
        first_sent.update((position(commit), request.first_sent) for commit in commits)
        name, known = request.request_id, [first_seen.get(position(commit), math.inf) for commit in commits]
        if len(commits) > 1:
            yield "doubled", f"{name} is in the log at {[commit.version for commit in commits]}"
        for answer in request.answers:
            is_stored = any(c.version == answer.version and answer.marker in (0, c.marker) for c in commits)
            if answer.version and not is_stored:
                yield "lost", f"{name} was acknowledged at version {answer.version}"
            if answer.refusal and any(at < answer.asked_at for at in known):
                yield "repeat refused", f"{name} is in the log, and then got {answer.refusal}"
    for commits in caused.values():
        yield "invented", f"nobody asked for version {commits[0].version}"


def _in_order(messages, stored, last, shown_is_durable):
    version, strays = 0, []
    for _, message in messages:
        if message is None:
            if shown_is_durable:
                yield "lost", f"a watcher at version {version} was told that history had changed"
            version, strays = 0, []
        elif message.HasField("update"):
            cursor = message.update.cursor
            if (before := cursor.version - len(message.update.events)) != version:
                yield "gap" if before > version else "repeat", f"a watcher at {version} got {before + 1} next"
            version = cursor.version
            if position(cursor) not in stored:
                strays.append(version)
    if strays:
        yield "untold change", f"a watcher still believes in versions {strays[:5]}, which are not in the log"
    elif last.state.ended and version != last.version:
        yield "gap", f"a watcher got no further than {version} of {last.version}"


def _table_after(log):
    replay = Replay()
    for commit in log:
        replay.apply(commit)
    return replay.table


def _in_scores(record, results, game, shown_is_durable):
    rounds = [e.round_ended for commit in record.log for e in commit.events if e.HasField("round_ended")]
    ended, board = game.state.ended, record.board
    replayed = rounds, list(ended.totals), list(ended.places), list(ended.winners)
    if board is None or (board.rounds[:], board.totals[:], board.places[:], board.winners[:]) != replayed:
        yield "scoreboard", "the final scoreboard differs from a replay"
    if shown_is_durable and any(
        seen.rounds[:] != rounds[: len(seen.rounds)] for seen in record.boards_watched
    ):
        yield "scoreboard", "a watched scoreboard differs from a replay"
    is_outside_seasons = not rounds or any(
        seat.HasField("leave_time") and not seat.stepped_away for seat in _table_after(record.log).seats
    )
    if any(result.outside_seasons != is_outside_seasons for result in results):
        yield "scoreboard", "its result is wrong about whether it can count in a season"
    if results != [result_of(game)]:
        yield "scoreboard", f"its {len(results)} stored results are not the one that a replay gives"
