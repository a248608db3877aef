"""Queries about the archive as a whole. These functions block, so they are called through `Archive.run`."""

from sqlalchemy import Connection, Engine, func, select

from femhundre_services.store.archive.database import migrate, writing
from femhundre_services.store.archive.schema import ARCHIVE, ERASED_PLAYERS, GAMES, LOGS, METADATA

_ROWS_AT_ONCE = 200


def count_logs(connection: Connection) -> int:
    return connection.scalar(select(func.count()).select_from(LOGS)) or 0


def rated_by_id(connection: Connection) -> dict[str, bool]:
    """Every game that has its log, in the order of results, and whether it was rated."""
    query = select(GAMES.c.game_id, GAMES.c.rated).join(LOGS, LOGS.c.game_id == GAMES.c.game_id)
    return {row.game_id: row.rated for row in connection.execute(query.order_by(GAMES.c.position))}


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
