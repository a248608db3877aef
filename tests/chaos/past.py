"""Judges the readings of the past: each must fit the final logs, and lack nothing shown before it."""

_RECOVERY_SECONDS = 2
_SHARED_AMONG = 10
"""Of so many games, it is no accident if one replica has archived them all."""


def in_past(history, tally):
    yield from (("archive", leftover) for leftover in history.leftovers)
    if (games := sum(history.archived_by)) >= _SHARED_AMONG and games in history.archived_by:
        yield "archive", f"one replica archived all the last {games} games"
    position_of = {result.setup.game_id: at for at, result in enumerate(history.results, 1)}
    firm = [reading for reading in history.readings if _is_firm(reading, history)]
    # Results are recorded in their order, so whoever is shown one may expect all before it.
    reached = [
        (each.ended, max((position_of.get(r.setup.game_id, 0) for r in each.items), default=0))
        for each in firm
        if each.kind in ("listing", "history")
    ]
    for reading in history.readings:
        if reading.kind == "feed":
            is_right = _fits_feed(reading, history.results, position_of)
        elif reading.kind in ("listing", "history"):
            known = max((position for at, position in reached if at < reading.began), default=0)
            is_right = _fits_list(
                reading, history.results, len(history.results) if reading.is_final else known
            )
        else:
            continue
        tally[f"{reading.kind} readings"] += 1
        if not is_right:
            shown = [position_of.get(result.setup.game_id) for result in reading.items]
            yield "wrong past", f"a {reading.kind} ({reading.subject}) gave the results {shown[:40]}"
    for kind, judge in ("records", _in_records), ("audit", _in_audit):
        readings = [reading for reading in firm if reading.kind == kind]
        tally[f"{kind} readings"] += len(readings)
        for earlier, reading in zip([None, *readings], readings, strict=False):
            yield from judge(reading, earlier.items if earlier else [], history.names)


def _is_firm(reading, history):
    """Round a failover, a read may show what is then lost, or come from a primary that has been replaced."""
    return (
        history.shown_is_durable
        or reading.is_final
        or not any(
            fault.began - _RECOVERY_SECONDS < reading.ended
            and reading.began < fault.ended + _RECOVERY_SECONDS
            for fault in history.faults
            if fault.stops_play
        )
    )


def _fits_feed(reading, results, position_of):
    following = results[position_of.get(reading.subject, 0) :]
    return reading.items == (following if reading.is_final else following[: len(reading.items)])


def _fits_list(reading, results, known):
    shown = {result.setup.game_id for result in reading.items}
    due = [result for at, result in enumerate(results, 1) if at <= known or result.setup.game_id in shown]
    if reading.kind == "listing":
        due.sort(key=lambda result: result.end_time.ToMilliseconds())
    else:
        due = [result for result in due if any(s.player_id == reading.subject for s in result.setup.seats)]
    return reading.items == due[::-1][: None if reading.is_whole else len(reading.items)]


def _in_records(reading, earlier, names):
    """A replica that thaws may repeat an old rename, which adds a record."""
    revisions, shown = [revision for revision, _ in reading.items], (name for _, name in reading.items)
    if revisions != list(range(1, len(revisions) + 1)) or reading.items[: len(earlier)] != earlier:
        yield "wrong past", f"a member's records went from {earlier[-5:]} to {reading.items[-5:]}"
    elif not all(name in shown for name in names[: reading.subject + 1]):
        yield "wrong past", f"a member's records lack a name, after {reading.subject} renames"


def _in_audit(reading, earlier, names):
    ids = {entry.entry_id for entry in reading.items if not entry.unconfirmed}
    if not len(reading.items) == len(ids) == reading.subject or any(e.entry_id not in ids for e in earlier):
        yield "wrong past", f"{reading.subject} renames have {len(reading.items)} audit entries"
