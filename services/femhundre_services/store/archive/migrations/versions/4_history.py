"""Adds results, players' old records, the audit log and event logs. The store's own migration fills them."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Integer, LargeBinary, String

revision = "4"
down_revision = "3"


def upgrade() -> None:
    op.create_table(
        "results",
        Column("position", BigInteger, primary_key=True, autoincrement=False),
        Column("value", LargeBinary, nullable=False),
        Column("damaged", Boolean, nullable=False),
    )
    op.create_index("results_by_damage", "results", ["damaged"])
    op.add_column("games", Column("kind", Integer))
    op.create_index("games_by_kind", "games", ["kind", "end_time", "position"])
    op.create_table(
        "unlisted", Column("game_id", String(32), primary_key=True), Column("staged", Boolean, nullable=False)
    )
    op.create_table("unrated", Column("game_id", String(32), primary_key=True))
    op.create_table(
        "player_records",
        Column("position", BigInteger, primary_key=True, autoincrement=False),
        Column("value", LargeBinary, nullable=False),
        Column("player_id", String),
    )
    op.create_index("records_by_player", "player_records", ["player_id"])
    op.create_table(
        "audit",
        Column("entry_id", String(32), primary_key=True),
        Column("time", BigInteger, nullable=False),
        Column("actor_id", String, nullable=False),
        Column("player_id", String, nullable=False),
        Column("value", LargeBinary, nullable=False),
    )
    op.create_index("audit_by_time", "audit", ["time", "entry_id"])
    op.create_index("audit_by_actor", "audit", ["actor_id"])
    op.create_index("audit_by_player", "audit", ["player_id"])
    op.create_table(
        "event_logs",
        Column("log_id", String(32), primary_key=True),
        Column("kind", String, primary_key=True),
        Column("version", Integer, nullable=False),
        Column("entries", LargeBinary, nullable=False),
    )
    op.create_table(
        "event_log_groups",
        Column("log_id", String(32), primary_key=True),
        Column("kind", String, primary_key=True),
        Column("listed_under", String, primary_key=True),
        Column("start_time", BigInteger, nullable=False),
    )
    op.create_index(
        "event_logs_by_group", "event_log_groups", ["kind", "listed_under", "start_time", "log_id"]
    )
    op.create_table(
        "pad_results",
        Column("pad_id", String(32), primary_key=True),
        Column("version", Integer, nullable=False),
        Column("update_time", BigInteger, nullable=False),
        Column("end_time", BigInteger),
        Column("position", BigInteger, nullable=False),
        Column("kind", Integer, nullable=False),
        Column("private", Boolean, nullable=False),
        Column("confirmed", Boolean, nullable=False),
        Column("rounds", Integer, nullable=False),
    )
    op.create_index("pad_results_by_end", "pad_results", ["end_time", "position"])
    op.create_table(
        "pad_seats",
        Column("pad_id", String(32), primary_key=True),
        Column("player_id", String, primary_key=True),
        Column("took_part", Boolean, nullable=False),
        Column("bot_player", Boolean, nullable=False),
        Column("total", Integer, nullable=False),
        Column("won", Boolean, nullable=False),
        Column("rounds_gone_out", Integer, nullable=False),
        Column("pile_penalties", Integer, nullable=False),
    )
    op.create_index("pad_seats_by_player", "pad_seats", ["player_id"])
