"""Where a game's data lies. A partition is a Cluster hash tag, so one script can touch all of it."""

import re

GAME_ID = re.compile(r"[0-9a-f]{32}")
WAKE_CHANNEL = "fh:wake"
FEED_CHANNEL = "fh:feed"


def partition_of(game_id: str, partitions: int) -> int:
    return int(game_id[:8], 16) % partitions


def partition_key(partition: int, name: str) -> str:
    return f"fh:{{p{partition}}}:{name}"


def stream_key(game_id: str, partitions: int) -> str:
    return partition_key(partition_of(game_id, partitions), f"game:{game_id}")
