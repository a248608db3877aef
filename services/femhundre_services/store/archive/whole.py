"""Queries about the archive as a whole. These functions block, so they are called through `Archive.run`."""

from sqlalchemy import Connection, Engine, exists, select

from femhundre_services.store.archive.database import writing
from femhundre_services.store.archive.migrating import migrate
from femhundre_services.store.archive.schema import (
    ARCHIVE,
    AUDIT,
    ERASED_PLAYERS,
    EVENT_LOGS,
    GAMES,
    LOGS,
    METADATA,
    PLAYER_RECORDS,
    RESULTS,
    UNLISTED,
)

_ROWS_AT_ONCE = 200


def holds_history(connection: Connection) -> bool:
    tables = (RESULTS, LOGS, PLAYER_RECORDS, AUDIT, EVENT_LOGS)
    return any(connection.execute(select(*(exists().select_from(table) for table in tables))).one())


def games_with_no_log(connection: Connection, until: int) -> set[str]:
    """Among those that have a result up to a position."""
    has_log = exists().where(LOGS.c.game_id == GAMES.c.game_id)
    query = select(GAMES.c.game_id, GAMES.c.position).where(~has_log)
    return {game_id for game_id, position in connection.execute(query) if position <= until}


def results_with_no_rows(connection: Connection, until: int) -> dict[int, bytes]:
    """The sound results up to a position that `games` lacks."""
    has_row = exists().where(GAMES.c.position == RESULTS.c.position)
    positions = [at for at in connection.scalars(select(RESULTS.c.position).where(~has_row)) if at <= until]
    found: dict[int, bytes] = {}
    for start in range(0, len(positions), _ROWS_AT_ONCE):
        wanted = RESULTS.c.position.in_(positions[start : start + _ROWS_AT_ONCE])
        rows = connection.execute(
            select(RESULTS.c.position, RESULTS.c.value).where(wanted, ~RESULTS.c.damaged)
        )
        found |= {position: value for position, value in rows if isinstance(value, bytes)}
    return found


def logs_past(connection: Connection, position: int) -> list[str]:
    """The games that have a log, and no result up to a position. Staged ones are left out."""
    later = select(GAMES.c.game_id).join(LOGS, LOGS.c.game_id == GAMES.c.game_id)
    later = later.where(GAMES.c.position > position).order_by(GAMES.c.position)
    unlisted = select(UNLISTED.c.game_id).where(~UNLISTED.c.staged)
    return [*connection.scalars(unlisted), *connection.scalars(later)]


def erased_ids(connection: Connection) -> set[str]:
    return set(connection.scalars(select(ERASED_PLAYERS.c.player_id)))


def copy_all(connection: Connection, to: Engine) -> None:
    """Into a new database, which gets the same id and can therefore take this one's place."""
    with to.connect() as copy:
        migrate(copy)
        with writing(copy):
            copy.execute(ARCHIVE.delete())
            for table in METADATA.sorted_tables:
                key = next(iter(table.primary_key))
                keys = connection.scalars(select(key).distinct()).all()
                for start in range(0, len(keys), _ROWS_AT_ONCE):
                    rows = connection.execute(
                        select(table).where(key.in_(keys[start : start + _ROWS_AT_ONCE]))
                    )
                    copy.execute(table.insert(), [dict(row) for row in rows.mappings()])


def empty(connection: Connection) -> None:
    """For PostgreSQL. An SQLite file is deleted instead, which works however damaged it is."""
    names = ", ".join(table.name for table in METADATA.sorted_tables if table is not ARCHIVE)
    with writing(connection):
        connection.exec_driver_sql(f"TRUNCATE {names}")
