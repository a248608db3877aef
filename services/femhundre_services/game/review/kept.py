"""Reviews that have been made. They lie in the archive, also while their games are in Redis."""

from google.protobuf.message import DecodeError

from femhundre.v1.review_pb2 import Review
from femhundre_log.files.reviewing import METHOD
from femhundre_log.table.game import Game
from femhundre_services.game.review import rows
from femhundre_services.store.redis.connection import Store


def _stamp(game: Game) -> str:
    """After a restore the same id may name a game that ended otherwise, and the method may have changed."""
    return f"{game.version}-{game.marker}-{METHOD}"


async def kept_review(store: Store, game: Game, seat: int) -> Review | None:
    game_id = game.setup.game_id
    kept = await store.archive.run(lambda database: rows.get(database, game_id, seat, _stamp(game)))
    try:
        return Review.FromString(kept) if kept else None
    except DecodeError:
        return None


async def keep_review(store: Store, game: Game, review: Review) -> None:
    game_id, seat, data = game.setup.game_id, review.seat, review.SerializeToString()
    await store.archive.run(lambda database: rows.put(database, game_id, seat, _stamp(game), data))
