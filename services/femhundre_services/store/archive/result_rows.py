"""Records results, with the rows of `games` and `seats` that follow from each. These functions block."""

from collections.abc import Collection, Mapping

from sqlalchemy import ColumnElement, Connection, Table, select

from femhundre.v1.result_pb2 import GameResult
from femhundre_services.store.archive.database import replace_rows, writing
from femhundre_services.store.archive.erasing import erased_among
from femhundre_services.store.archive.log_rows import held_logs
from femhundre_services.store.archive.schema import GAMES, RESULTS, SEATS, UNLISTED
from femhundre_services.store.redis.keys import HEX_ID
from femhundre_services.store.shared.game_results import Kind, millis, players_of, sound_results
from femhundre_services.store.shared.scrubbing import scrub_result

Row = dict[str, object]


def record(connection: Connection, entries: Mapping[int, bytes], *, again: bool = False) -> None:
    """Make the rows at these positions follow the entries. Only with `again` is an unchanged one rewritten.

    After a failover or a restore of Redis, a position may name another game than the archive has there.
    """
    stored = _stored(connection, entries)
    if not again:
        entries = {position: value for position, value in entries.items() if stored.get(position) != value}
    sound = _indexable(entries)
    # A copy that has been damaged in Redis must not replace a sound one.
    kept = _indexable({at: stored[at] for at in (entries.keys() - sound.keys()) & stored.keys()})
    entries = {position: value for position, value in entries.items() if position not in kept}
    if not entries:
        return
    with writing(connection):
        players = {player for result in sound.values() for player in players_of(result)}
        erased = erased_among(connection, players if len(sound) == len(entries) else None)
        rows = [
            {"position": at, "value": scrub_result(value, erased), "damaged": at not in sound}
            for at, value in entries.items()
        ]
        replace_rows(connection, RESULTS.c.position, entries.keys(), rows)
        game_ids = {result.setup.game_id for result in sound.values()}
        _unlist(connection, GAMES.c.position.in_(sound.keys()) & GAMES.c.game_id.not_in(game_ids))
        for table, new_rows in _index_rows(sound).items():
            replace_rows(connection, table.c.game_id, game_ids, new_rows)
        replace_rows(connection, UNLISTED.c.game_id, game_ids, [])


def remove(connection: Connection, position: int) -> None:
    with writing(connection):
        replace_rows(connection, RESULTS.c.position, [position], [])
        _unlist(connection, GAMES.c.position == position)


def _unlist(connection: Connection, wanted: ColumnElement[bool]) -> None:
    """A game's log outlives its rows, since it may be the only copy."""
    if game_ids := connection.scalars(select(GAMES.c.game_id).where(wanted)).all():
        rows = [{"game_id": game_id, "staged": False} for game_id in held_logs(connection, game_ids)]
        replace_rows(connection, UNLISTED.c.game_id, game_ids, rows)
        for table in (GAMES, SEATS):
            replace_rows(connection, table.c.game_id, game_ids, [])


def differences(connection: Connection, entries: Mapping[int, bytes]) -> list[tuple[str, str]]:
    """The games whose rows do not follow from these entries, each with the table."""
    sound, differing = _indexable(entries), set()
    stored, game_ids = _stored(connection, sound), {result.setup.game_id for result in sound.values()}
    for position, result in sound.items():
        erased = (
            [] if stored.get(position) == entries[position] else erased_among(connection, players_of(result))
        )
        if scrub_result(stored.get(position, b""), erased) != scrub_result(entries[position], erased):
            differing.add((result.setup.game_id, RESULTS.name))
    others = select(GAMES.c.game_id).where(GAMES.c.position.in_(sound.keys()))
    game_ids.update(connection.scalars(others))
    for table, right in _index_rows(sound).items():
        found = connection.execute(select(table).where(table.c.game_id.in_(game_ids))).mappings()
        wrong = {frozenset(row.items()) for row in found} ^ {frozenset(row.items()) for row in right}
        differing |= {(str(dict(row)["game_id"]), table.name) for row in wrong}
    return sorted(differing)


def _stored(connection: Connection, positions: Collection[int]) -> dict[int, bytes]:
    query = select(RESULTS.c.position, RESULTS.c.value).where(RESULTS.c.position.in_(list(positions)))
    return {position: value for position, value in connection.execute(query) if isinstance(value, bytes)}


def _indexable(entries: Mapping[int, bytes]) -> dict[int, GameResult]:
    """A damaged result may still decode, into values that no column takes. It must not hold up the rest."""
    return {
        position: result
        for position, result in sound_results(entries).items()
        if HEX_ID.fullmatch(result.setup.game_id)
        and "".join(players_of(result)).isprintable()
        and max(result.rounds, *(seat.place for seat in result.seats)) < 2**31
        and max(abs(result.start_time.seconds), abs(result.end_time.seconds)) < 2**40
    }


def _index_rows(results: Mapping[int, GameResult]) -> dict[Table, list[Row]]:
    latest = {result.setup.game_id: (position, result) for position, result in results.items()}.values()
    return {
        GAMES: [_game_row(*each) for each in latest],
        SEATS: [row for each in latest for row in _seat_rows(*each)],
    }


def _game_row(position: int, result: GameResult) -> Row:
    return {
        "game_id": result.setup.game_id,
        "position": position,
        "start_time": millis(result.start_time),
        "end_time": millis(result.end_time),
        "seat_count": len(result.seats),
        "origin": result.setup.origin,
        "rated": result.rated,
        "private": result.setup.private,
        "reason": result.reason,
        "rounds": result.rounds,
        "kind": int(Kind.of(result.setup, result.rated)),
    }


def _seat_rows(position: int, result: GameResult) -> list[Row]:
    return [
        {
            "game_id": result.setup.game_id,
            "seat": seat,
            "position": position,
            "player_id": occupant.player_id or None,
            "bot": occupant.bot,
            "place": outcome.place,
            "total": outcome.total,
            "won": outcome.won,
            "resigned": outcome.resigned,
        }
        for seat, (occupant, outcome) in enumerate(zip(result.setup.seats, result.seats, strict=True))
    ]


def positions_of(connection: Connection, game_ids: Collection[str], until: int) -> dict[str, int]:
    """Of those of the games that have a result up to a position."""
    query = select(GAMES.c.game_id, GAMES.c.position).where(GAMES.c.game_id.in_(game_ids))
    return {game_id: position for game_id, position in connection.execute(query) if position <= until}


def games_between(connection: Connection, after: int, until: int, count: int) -> list[tuple[int, str]]:
    """The first games past a position, each with its own."""
    query = select(GAMES.c.position, GAMES.c.game_id).where(
        GAMES.c.position > after, GAMES.c.position <= until
    )
    return [
        (at, game_id) for at, game_id in connection.execute(query.order_by(GAMES.c.position).limit(count))
    ]


def latest_games_of(connection: Connection, player_id: str, until: int, count: int) -> list[str]:
    query = select(SEATS.c.game_id).where(SEATS.c.player_id == player_id, SEATS.c.position <= until)
    return list(connection.scalars(query.order_by(SEATS.c.position.desc()).limit(count)))
