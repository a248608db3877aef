"""Where a game's data lies. A partition is a Cluster hash tag, so one script can touch all of it."""

import re

HEX_ID = re.compile(r"[0-9a-f]{32}")
"""The form of the ids of games, players, tables and most other records."""
WAKE_CHANNEL = "fh:wake"
"""Announces the appends of all partitions. Nothing is published while it has no subscriber."""
MILESTONE_CHANNEL = "fh:feed"
MILESTONES, LAST_MILESTONE = "feed", "feed:last"
"""In each partition, its games in the order of their last milestones, and the last position given out."""
EVICTIONS = "evictions"
"""In each partition, how many games have left it for the archive."""
ACTIVITY, ACTIVITY_CHANNEL = "activity", "fh:activity"
"""In each partition, its activity stream. The channel names the partitions whose streams have grown."""
LATEST_ACTIVITY = "activity:latest"
"""In each partition, each game's last activity record."""
INBOX_CHANNEL = "fh:inbox"
"""Names the players whose record, tables or results have changed."""


def partition_of(game_id: str, partitions: int) -> int:
    return int(game_id[:8], 16) % partitions


def partition_key(partition: int, name: str) -> str:
    return f"fh:{{p{partition}}}:{name}"


def wake_channel(partition: int) -> str:
    """Announces one partition's appends. Its hash tag makes it sharded: on a Cluster, one node has it."""
    return partition_key(partition, "wake")


def is_wake_channel(channel: str) -> bool:
    return channel.endswith("}:wake")


def stream_key(game_id: str, partitions: int) -> str:
    return partition_key(partition_of(game_id, partitions), f"game:{game_id}")
