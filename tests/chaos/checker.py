"""Judges a history. It talks to nothing, and has its own word on which cards a viewer may see."""

import io
import math
import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from femhundre.v1.event_pb2 import MAKER_PLAYER
from femhundre.v1.game_pb2 import MakeMovesResponse, PlayResponse
from femhundre_engine import reveal
from femhundre_log import LogError, fold, read_game, result_of
from femhundre_services.game.receipts import receipt_of

RESUME_SECONDS = 2
CARD = re.compile(r"(?<![\w-])(?:10|[2-9AJQK])[SHDC](?![\w-])")


class Violation(NamedTuple):
    kind: str
    where: str
    detail: str


def violations_in(history):
    found = [Violation(kind, "run", detail) for kind, detail in _in_run(history)]
    for record in history.games:
        found += [Violation(kind, record.game_id, detail) for kind, detail in _in_game(record, history)]
    return found


def pauses_in(history):
    """For each timed death, the longest that any viewer of any game then went without an update."""
    gaps = [
        gap
        for record in (history.games if history.timed_deaths else ())
        for watch in record.watches
        for gap in pairwise(at for at, data in watch.messages if data and _parsed(data).HasField("update"))
    ]
    return [
        max(
            (end - max(start, death) for start, end in gaps if start < death + 1 and end > death),
            default=math.inf,
        )
        for death in history.timed_deaths
    ]


def _parsed(data):
    return PlayResponse.FromString(data)  # which is a WatchGameResponse with one more field


def _in_run(history):
    yield from (("error", surprise) for surprise in history.surprises)
    yield from (("scoreboard", difference) for difference in history.audit)
    for reason, message in history.errors:
        if reason in ("INTERNAL_ERROR", "GAME_UNREADABLE", "REQUEST_ID_REUSED", "TOKEN_INVALID"):
            yield "error", f"a client got {reason}"
        if CARD.search(message):
            yield "leak", f"an error names a card: {message}"
    for line in history.service_logs.splitlines():
        if '"level": "error"' in line or line.startswith("Traceback"):
            yield "error", f"a service logged {line[-600:]}"
        if CARD.search(line):
            yield "leak", f"a log line names a card: {line[:200]}"
    if set(history.tokens) & set(re.findall(r"[\w-]{32,}", history.service_logs)):
        yield "leak", "a log line holds a token"
    for pause in pauses_in(history):
        if pause > RESUME_SECONDS:
            yield "slow", f"play stood still for {pause:.2f} s after a replica's death"


def _in_game(record, history):
    if not record.log:
        yield ("lost", "the game has no log") if record.game_id else ("stuck", "the game never started")
        return
    games, game = {}, None
    try:
        for commit in record.log:
            game = games[commit.version, commit.marker] = fold([commit], game)
    except LogError as error:
        yield "unverified", str(error)
        return
    yield from _in_requests(record)
    for watch in record.watches:
        messages = [data and _parsed(data) for _, data in watch.messages]
        yield from _in_order(messages, games, game, history.shown_is_durable)
        for message in filter(None, messages):
            yield from _leaks(message, watch.viewer, games, game)
    for seat, data in record.replies:
        yield from _leaks(MakeMovesResponse.FromString(data), seat, games, game)
    if not game.state.ended:
        yield "stuck", f"it stands at version {game.version}"
        return
    yield from _in_scores(record, game, history.shown_is_durable)
    try:
        if read_game(io.BytesIO(record.file.encode()), verify=True).view().cursor.marker != game.marker:
            yield "unverified", "the downloaded log is not the stored one"
    except LogError as error:
        yield "unverified", str(error)


def _in_requests(record):
    caused = defaultdict(list)
    for commit in record.log:
        if commit.maker == MAKER_PLAYER:
            caused[commit.receipt.seat, commit.receipt.id].append(commit)
    for request in record.requests:
        commits = caused.pop((request.seat, receipt_of(request.seat, request.request_id, "").id), [])
        name = request.request_id
        if len(commits) > 1:
            yield "doubled", f"{name} is in the log at {[commit.version for commit in commits]}"
        for answer in request.answers:
            is_stored = any(c.version == answer.version and answer.marker in (0, c.marker) for c in commits)
            if answer.version and not is_stored:
                yield "lost", f"{name} was acknowledged at version {answer.version}"
            if answer.refusal and any(c.time.ToMilliseconds() + 1 < 1000 * answer.asked_at for c in commits):
                yield "repeat refused", f"{name} is in the log, and then got {answer.refusal}"
    for commits in caused.values():
        yield "invented", f"nobody asked for version {commits[0].version}"


def _in_order(messages, games, last, shown_is_durable):
    version, strays = 0, []
    for message in messages:
        if message is None:
            if shown_is_durable:
                yield "lost", f"a watcher at version {version} was told that history had changed"
            version, strays = 0, []
        elif message.HasField("update"):
            cursor = message.update.cursor
            if (before := cursor.version - len(message.update.events)) != version:
                yield "gap" if before > version else "repeat", f"a watcher at {version} got {before + 1} next"
            version = cursor.version
            if (version, cursor.marker) not in games:
                strays.append(version)
    if strays:
        yield "untold change", f"a watcher still believes in versions {strays[:5]}, which are not in the log"
    elif last.state.ended and version != last.version:
        yield "gap", f"a watcher got no further than {version} of {last.version}"


def _leaks(message, viewer, games, last):
    rules, seed = last.state.rules, last.state.ended and last.state.ended.seed.hex()
    for event in message.update.events:
        kind = event.WhichOneof("kind")
        body = getattr(event, kind)
        if kind in ("took", "melded", "laid_off", "discarded", "round_ended", "game_ended"):
            continue  # these happen face up
        allowed = set()
        if kind == "round_dealt":
            allowed = {body.upcard, *(() if viewer is None else body.hands[viewer].cards)}
        elif kind in ("drew", "took_pile") and (body.seat == viewer or (kind != "drew" and rules.open_pile)):
            continue
        if set(CARD.findall(text := str(event))) - allowed or (seed and seed in text):
            yield "leak", f"viewer {viewer} saw too much of {kind} at version {message.update.cursor.version}"
    view = message.view
    if game := games.get((view.cursor.version, view.cursor.marker)):
        cards = reveal(game.state)
        others = [card for seat, hand in enumerate(cards.hands) if seat != viewer for card in hand]
        hidden = {*others, *cards.stock, *(() if rules.open_pile else cards.pile[:-1])}
        view.ClearField("last_round")  # the hands that were shown when it was scored
        if hidden.intersection(CARD.findall(str(view))) and not game.state.ended:
            yield "leak", f"viewer {viewer} saw a hidden card in the view at version {game.version}"


def _in_scores(record, game, shown_is_durable):
    rounds = [e.round_ended for commit in record.log for e in commit.events if e.HasField("round_ended")]
    ended, board = game.state.ended, record.board
    replayed = rounds, list(ended.totals), list(ended.places), list(ended.winners)
    if board is None or (board.rounds[:], board.totals[:], board.places[:], board.winners[:]) != replayed:
        yield "scoreboard", "the final scoreboard differs from a replay"
    if shown_is_durable and any(
        seen.rounds[:] != rounds[: len(seen.rounds)] for seen in record.boards_watched
    ):
        yield "scoreboard", "a watched scoreboard differs from a replay"
    if record.results != [result_of(game)]:
        yield "scoreboard", f"its {len(record.results)} stored results are not the one that a replay gives"
