#!lua flags=allow-oom
-- Renews or ends a screen's lease.
--
-- KEYS: a player's screens, by when their leases end. ARGV: the screen, the time, the lease's end, and its length.
-- An end that is no later than the time ends the lease.

-- It is renewed within seconds, so it is not worth an fsync.
redis.set_repl(redis.REPL_NONE)

redis.call('ZADD', KEYS[1], ARGV[3], ARGV[1])
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', ARGV[2])
redis.call('PEXPIRE', KEYS[1], ARGV[4])
