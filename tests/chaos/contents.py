"""Compares every update and view that a client got with what the log gives that viewer."""

import re
from collections import defaultdict

from femhundre.v1.game_pb2 import MakeMovesResponse
from femhundre.v1.view_pb2 import View
from femhundre_log.wire.changes import apply_changes
from tests.chaos.replay import Replay, named, redacted, update_of

CARD = re.compile(r"(?<![\w-])(?:(?:10|[2-9AJQK])[SHDC]|JK)(?![\w-])")


def position(cursor):
    """Of a cursor or a commit."""
    return cursor.version, cursor.marker


def changed(view, message):
    """The view after the message's changes, as the Python client makes it. None if they do not fit it."""
    view = View.FromString(view.SerializeToString())
    try:
        apply_changes(view, message.update, message.changes)
    except (ValueError, IndexError):  # a count below zero, or a meld that is not there
        return None
    return view


def in_contents(record, watches, history, tally):
    """`watches` holds each watch's parsed messages with their times."""
    updates, views = defaultdict(list), defaultdict(list)
    for watch, messages in zip(record.watches, watches, strict=True):
        yield from _collect(watch.viewer, messages, updates, views, tally)
    for at, viewer, data in record.replies:
        reply = MakeMovesResponse.FromString(data)
        if reply.HasField("update"):
            updates[position(reply.update.cursor)].append((viewer, reply.update))
        if reply.HasField("view"):
            views[position(reply.view.cursor)].append((at, viewer, reply.view))
    tally["updates"] += sum(map(len, updates.values()))
    tally["views"] += sum(map(len, views.values()))
    replay = Replay()
    for commit in record.log:
        replay.apply(commit)
        whole, rules = update_of(commit), replay.table.setup.rules
        for viewer, update in updates.pop(position(commit), ()):
            if update != (expected := redacted(whole, viewer, rules)):
                yield _leak_in(update, viewer, rules) or (
                    "wrong update",
                    _differences(update, expected, viewer),
                )
        for _, viewer, view in views.pop(position(commit), ()):
            yield from _in_view(view, viewer, replay)
    # The rest was lost in a failover, so there is nothing to compare it with. It must still keep the secrets.
    for viewer, update in (each for stray in updates.values() for each in stray):
        if leak := _leak_in(update, viewer, rules):
            yield leak
    for _, viewer, view in (each for stray in views.values() for each in stray):
        if history.shown_is_durable:
            yield "wrong view", f"viewer {viewer} got a view of version {view.cursor.version}, not in the log"
        if view.HasField("revealed") or (view.hand and view.seat != viewer):
            yield "leak", f"viewer {viewer} saw hidden cards in the view at version {view.cursor.version}"


def _collect(viewer, messages, updates, views, tally):
    """Changes are applied, so that the view which they add up to is checked."""
    view, cursor = None, None
    for at, message in messages:
        if message is None:
            view, cursor = None, None
            continue
        if message.HasField("update"):
            cursor = message.update.cursor
            updates[position(cursor)].append((viewer, message.update))
        if message.HasField("view"):
            view = message.view
            if view.cursor != cursor:
                yield (
                    "wrong view",
                    f"viewer {viewer} got the view of version {view.cursor.version} out of turn",
                )
        elif message.HasField("changes"):
            tally["changes"] += 1
            if view is None or view.cursor.version + len(message.update.events) != cursor.version:
                yield (
                    "wrong view",
                    f"viewer {viewer} got changes at {cursor.version}, but not the view before",
                )
                continue
            if (view := changed(view, message)) is None:
                yield (
                    "wrong view",
                    f"viewer {viewer} got changes at {cursor.version} that do not fit the view",
                )
                continue
        else:
            continue
        views[position(view.cursor)].append((at, viewer, view))


def _leak_in(update, viewer, rules):
    if redacted(update, viewer, rules) != update:
        return "leak", f"viewer {viewer} saw too much of the update at version {update.cursor.version}"
    return None


def _in_view(view, viewer, replay):
    expected = replay.view(viewer)
    if sorted(map(named, view.legal_moves)) == replay.legal_moves(viewer):
        expected.legal_moves.extend(view.legal_moves)  # whose order is not promised
    elif not view.legal_moves:
        yield "wrong view", f"viewer {viewer} got no legal moves at version {view.cursor.version}"
    if view != expected:
        unknown = replay.hidden_from(viewer).difference(CARD.findall(str(expected)))
        kind = "leak" if unknown.intersection(CARD.findall(str(view))) else "wrong view"
        yield kind, _differences(view, expected, viewer)


def _differences(got, expected, viewer):
    ours, theirs = ({field.name: value for field, value in each.ListFields()} for each in (expected, got))
    names = sorted(name for name in ours | theirs if name not in ours or ours[name] != theirs.get(name))
    return f"viewer {viewer} got other {', '.join(names)} than the log gives at version {got.cursor.version}"
