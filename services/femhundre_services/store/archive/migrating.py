"""Creates the archive's tables, or brings them up to date."""

import secrets
import threading

from sqlalchemy import Column, Connection, MetaData, String, Table, inspect, select

from femhundre_services.store.archive.database import place_of, use_write_ahead_log, writing
from femhundre_services.store.archive.schema import ARCHIVE, METADATA, REVISION
from femhundre_services.store.errors import OperatorError

_VERSION = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))
_ALEMBIC_LOCK = threading.Lock()  # Alembic keeps the running migration in global variables


def archive_id(connection: Connection, *, or_older: bool = False) -> str:
    """Empty unless it has tables, and they are up to date."""
    if inspect(connection).has_table(_VERSION.name) and (
        or_older or connection.scalar(select(_VERSION)) == REVISION
    ):
        return str(connection.scalar(select(ARCHIVE.c.archive_id)))
    return ""


def migrate(connection: Connection) -> str:
    """Gives the archive's id."""
    use_write_ahead_log(connection)
    with _ALEMBIC_LOCK, writing(connection):
        if inspect(connection).has_table(_VERSION.name):
            run_migrations(connection)
        else:
            for tables in (METADATA, _VERSION.metadata):
                tables.create_all(connection, checkfirst=False)
            connection.execute(ARCHIVE.insert().values(archive_id=secrets.token_hex(16)))
            connection.execute(_VERSION.insert().values(version_num=REVISION))
    return archive_id(connection)


def run_migrations(connection: Connection) -> None:
    from alembic import command, config, util  # slow to import, and seldom needed

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", f"{__package__}:migrations")
    try:
        command.upgrade(settings, "head")
    except util.CommandError as error:
        raise OperatorError(
            f"The archive in {place_of(connection.engine.url)} was made by a newer femhundre, "
            "or by another program: upgrade femhundre, or name an empty database"
        ) from error
