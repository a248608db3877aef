"""The archive's tables as they are today. A change here needs a migration, and a test compares the two.

Players' names are stored in three places only: a game's first commit in `logs`, `results`, and
`player_records`. Names that were typed on a score pad or in a tournament are in `event_logs`.
"""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, LargeBinary, MetaData, String, Table

REVISION = "4"
"""The last migration."""

METADATA = MetaData()

ARCHIVE = Table("archive", METADATA, Column("archive_id", String(32), primary_key=True))
"""One row: the random id by which a store recognises its archive."""

RESULTS = Table(
    "results",
    METADATA,
    Column("position", BigInteger, primary_key=True, autoincrement=False),
    Column("value", LargeBinary, nullable=False),  # a femhundre.v1.GameResult
    Column("damaged", Boolean, nullable=False),  # so that an erasure finds it with no row in `seats`
    Index("results_by_damage", "damaged"),
)
"""The log of results. `games` and `seats` follow from it."""

GAMES = Table(
    "games",
    METADATA,
    Column("game_id", String(32), primary_key=True),
    Column("position", BigInteger, nullable=False),  # in the log of results
    Column("start_time", BigInteger, nullable=False),  # Unix milliseconds
    Column("end_time", BigInteger, nullable=False),
    Column("seat_count", Integer, nullable=False),
    Column("origin", Integer, nullable=False),  # femhundre.v1.Origin
    Column("rated", Boolean, nullable=False),  # whether the result counts towards ratings
    Column("private", Boolean, nullable=False),
    Column("reason", Integer, nullable=False),  # femhundre.v1.GameEnd
    Column("rounds", Integer, nullable=False),
    Column("kind", Integer),  # its range of the listing: see `Kind`
    Index("games_by_position", "position"),
    Index("games_by_kind", "kind", "end_time", "position"),
)

SEATS = Table(
    "seats",
    METADATA,
    Column("game_id", String(32), primary_key=True),
    Column("seat", Integer, primary_key=True, autoincrement=False),
    Column("position", BigInteger, nullable=False),  # the game's
    Column("player_id", String),  # NULL for a bot
    Column("bot", Integer, nullable=False),  # femhundre.v1.BotLevel
    Column("place", Integer, nullable=False),
    Column("total", Integer, nullable=False),
    Column("won", Boolean, nullable=False),
    Column("resigned", Boolean, nullable=False),
    Index("seats_by_player", "player_id", "position"),
)

# Apart from `games`, so that a search through those does not have to read past the logs.
LOGS = Table(
    "logs",
    METADATA,
    Column("game_id", String(32), primary_key=True),
    Column("commits", LargeBinary, nullable=False),  # an ArchivedLog, compressed with zlib
)

UNLISTED = Table(
    "unlisted",
    METADATA,
    Column("game_id", String(32), primary_key=True),
    Column("staged", Boolean, nullable=False),  # by an import. Otherwise Redis has lost its result.
)
"""The games that have a log, and no row in `games`."""

UNRATED = Table("unrated", METADATA, Column("game_id", String(32), primary_key=True))
"""The games that were imported on their own, and so are not counted."""

PLAYER_RECORDS = Table(
    "player_records",
    METADATA,
    Column("position", BigInteger, primary_key=True, autoincrement=False),
    Column("value", LargeBinary, nullable=False),  # a femhundre.v1.PlayerRecord
    Column("player_id", String),  # NULL if it is damaged
    Index("records_by_player", "player_id"),
)

AUDIT = Table(
    "audit",
    METADATA,
    Column("entry_id", String(32), primary_key=True),
    Column("time", BigInteger, nullable=False),  # Unix microseconds
    Column("actor_id", String, nullable=False),
    Column("player_id", String, nullable=False),
    Column("value", LargeBinary, nullable=False),  # a femhundre.v1.AuditEntry
    Index("audit_by_time", "time", "entry_id"),
    Index("audit_by_actor", "actor_id"),
    Index("audit_by_player", "player_id"),
)

ERASED_PLAYERS = Table("erased_players", METADATA, Column("player_id", String, primary_key=True))
"""So that whoever read a name before an erasure cannot write it back."""

REVIEWS = Table(
    "reviews",
    METADATA,
    Column("game_id", String(32), primary_key=True),  # the game itself may still be in Redis
    Column("seat", Integer, primary_key=True, autoincrement=False),
    Column("stamp", String, nullable=False),  # the log's head and the method that the review was made with
    Column("review", LargeBinary, nullable=False),  # a femhundre.v1.Review
)

EVENT_LOGS = Table(
    "event_logs",
    METADATA,
    Column("log_id", String(32), primary_key=True),
    Column("kind", String, primary_key=True),  # "pads" or "tournaments"
    Column("version", Integer, nullable=False),  # the number of its entries
    Column("entries", LargeBinary, nullable=False),  # an EventLogRecord, compressed with zlib
)

EVENT_LOG_GROUPS = Table(
    "event_log_groups",
    METADATA,
    Column("log_id", String(32), primary_key=True),
    Column("kind", String, primary_key=True),
    Column("listed_under", String, primary_key=True),  # such as a player's id
    Column("start_time", BigInteger, nullable=False),  # Unix milliseconds
    Index("event_logs_by_group", "kind", "listed_under", "start_time", "log_id"),
)

PAD_RESULTS = Table(
    "pad_results",
    METADATA,
    Column("pad_id", String(32), primary_key=True),
    Column("version", Integer, nullable=False),  # the pad's, that these rows follow from
    Column("update_time", BigInteger, nullable=False),  # Unix milliseconds
    Column("end_time", BigInteger),  # NULL while the game is reopened
    Column("position", BigInteger, nullable=False),  # orders those that ended at one time
    Column("kind", Integer, nullable=False),  # see `Kind`
    Column("private", Boolean, nullable=False),
    Column("confirmed", Boolean, nullable=False),
    Column("rounds", Integer, nullable=False),
    Index("pad_results_by_end", "end_time", "position"),
)
"""The games with real cards. They follow from the pads' logs, and so does `pad_seats`."""

PAD_SEATS = Table(
    "pad_seats",
    METADATA,
    Column("pad_id", String(32), primary_key=True),
    Column("player_id", String, primary_key=True),  # a guest has no row
    Column("took_part", Boolean, nullable=False),  # in keeping the pad, or in its tournament
    Column("bot_player", Boolean, nullable=False),
    Column("total", Integer, nullable=False),
    Column("won", Boolean, nullable=False),
    Column("rounds_gone_out", Integer, nullable=False),
    Column("pile_penalties", Integer, nullable=False),
    Index("pad_seats_by_player", "player_id"),
)
