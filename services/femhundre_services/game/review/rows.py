"""Writes and reads reviews' rows. These functions block, so they are called through `Archive.run`."""

from sqlalchemy import Connection, select

from femhundre_services.store.archive.database import writing
from femhundre_services.store.archive.schema import REVIEWS


def get(connection: Connection, game_id: str, seat: int, stamp: str) -> bytes | None:
    kept = connection.scalar(select(REVIEWS.c.review).filter_by(game_id=game_id, seat=seat, stamp=stamp))
    return kept if isinstance(kept, bytes) else None  # in SQLite, a column can hold a value of any type


def put(connection: Connection, game_id: str, seat: int, stamp: str, review: bytes) -> None:
    with writing(connection):
        connection.execute(REVIEWS.delete().filter_by(game_id=game_id, seat=seat))
        connection.execute(REVIEWS.insert().values(game_id=game_id, seat=seat, stamp=stamp, review=review))
