#!lua flags=no-writes
-- Reads a page of the log of results. It is a script so that the read can wait for Redis's replicas.
--
-- KEYS: the log. ARGV: the first position, the most to read.
return redis.call('XRANGE', KEYS[1], ARGV[1], '+', 'COUNT', ARGV[2])
