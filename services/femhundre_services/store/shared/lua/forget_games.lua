#!lua flags=allow-oom
-- Removes the last trace of games that have moved to the archive.
--
-- KEYS: the games that wait for the archive, the unrated games, the count of departures. ARGV: the games' ids.
redis.call('ZREM', KEYS[1], unpack(ARGV))
redis.call('SREM', KEYS[2], unpack(ARGV))
redis.call('INCR', KEYS[3])
