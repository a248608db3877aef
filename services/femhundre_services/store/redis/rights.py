"""Checks the Redis user's rights up front, since a script that meets a refusal keeps what it has written."""

import re
import secrets

from redis.exceptions import NoPermissionError, ResponseError

from femhundre_services.store.errors import OperatorError
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.script import Script

ACL_RULES = "~fh:* &fh:* +@all -@dangerous +info +config|get +bgrewriteaof +bgsave"
_MISSING = Script(__package__, "missing_rights")
# Every command that the services cannot do without. KEY stands for any of our keys or channels.
NEEDED = """
    DEL KEY, EVALSHA 0 0, EXISTS KEY, EXPIRE KEY 1, GET KEY, HDEL KEY 1, HEXISTS KEY 1, HGET KEY 1,
    HGETALL KEY, HINCRBY KEY 1 1, HKEYS KEY, HLEN KEY, HMGET KEY 1, HSCAN KEY 0, HSET KEY 1 1, HSETNX KEY 1 1,
    HVALS KEY, INFO, PERSIST KEY, PEXPIRE KEY 1, PING, PTTL KEY, PUBLISH KEY 1, PUBSUB NUMSUB,
    PUBSUB SHARDNUMSUB, RENAME KEY KEY, SADD KEY 1, SCAN 0, SET KEY 1, SISMEMBER KEY 1, SMEMBERS KEY,
    SMISMEMBER KEY 1, SPUBLISH KEY 1, SREM KEY 1, SSUBSCRIBE KEY, SUBSCRIBE KEY, TIME, TYPE KEY, UNLINK KEY,
    INCR KEY, INCRBY KEY 1, XTRIM KEY MAXLEN 1, MGET KEY, SCARD KEY, TTL KEY, ZINCRBY KEY 1 1,
    XADD KEY * 1 1, XDEL KEY 1, XINFO STREAM KEY, XLEN KEY, XRANGE KEY - +, XREVRANGE KEY + -, XSETID KEY 1,
    ZADD KEY 1 1, ZCARD KEY, ZCOUNT KEY 1 1, ZLEXCOUNT KEY - +, ZMSCORE KEY 1, ZRANGE KEY 1 1, ZRANK KEY 1,
    ZREM KEY 1, ZREMRANGEBYRANK KEY 1 1, ZREMRANGEBYSCORE KEY 1 1, ZSCAN KEY 0, ZSCORE KEY 1
"""
_MOST_NAMED = 8
_REFUSAL = re.compile("no permissions|ACL failure|user executing the script can't", re.IGNORECASE)


def is_about_rights(error: Exception) -> bool:
    """A script and a Cluster's client both wrap the refusal, so its class does not always tell."""
    return isinstance(error, NoPermissionError) or bool(_REFUSAL.search(str(error)))


def lacking_rights(cause: object) -> OperatorError:
    return OperatorError(
        f"The Redis user lacks rights ({cause}). Grant them on every node with: ACL SETUSER NAME {ACL_RULES}"
    )


async def check_rights(store: Store, *, may_only_read: bool = False) -> None:
    """With `may_only_read`, a user who can append nothing passes too, as one for backups does."""
    key = f"fh:{{{secrets.token_hex(4)}}}"
    needed = [command.strip().replace("KEY", key) for command in NEEDED.split(",")]
    needed += ["WAIT 1 1"] * bool(store.wait_replicas) + ["ASKING"] * store.is_cluster
    try:
        replies = await store.ask_primaries("EVAL", _MISSING.source, 0, *needed)
    except ResponseError as error:
        raise lacking_rights(error) from error
    missing = sorted({command.decode().split()[0] for reply in replies for command in reply})
    if missing and not (may_only_read and {"XADD", "HSET"} <= set(missing)):
        named = ", ".join(missing[:_MOST_NAMED]) + ", …" * (len(missing) > _MOST_NAMED)
        raise lacking_rights(f"it may not use {named} on all keys and channels that begin with fh:")
