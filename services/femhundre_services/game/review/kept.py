"""Reviews that have been made: in the archive if there is one, and otherwise in Redis beside the game."""

from google.protobuf.message import DecodeError

from femhundre.v1.review_pb2 import Review
from femhundre_log.files.reviewing import METHOD
from femhundre_log.table.game import Game
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import reviews_key


def _stamp(game: Game) -> str:
    """After a restore the same id may name a game that ended otherwise, and the method may have changed."""
    return f"{game.version}-{game.marker}-{METHOD}"


async def kept_review(store: Store, game: Game, seat: int) -> Review | None:
    game_id = game.setup.game_id
    if store.archive:
        from femhundre_services.game.review import rows as reviews  # SQLAlchemy is slow to import

        kept = await store.archive.run(lambda database: reviews.get(database, game_id, seat, _stamp(game)))
    else:
        kept = await store.call("HGET", reviews_key(game_id, store.partitions), f"{seat}-{_stamp(game)}")
    try:
        return Review.FromString(kept) if kept else None
    except DecodeError:
        return None


async def keep_review(store: Store, game: Game, review: Review) -> None:
    game_id, seat, data = game.setup.game_id, review.seat, review.SerializeToString()
    if store.archive:
        from femhundre_services.game.review import rows as reviews

        await store.archive.run(lambda database: reviews.put(database, game_id, seat, _stamp(game), data))
    else:
        await store.call("HSET", reviews_key(game_id, store.partitions), f"{seat}-{_stamp(game)}", data)
