#!lua flags=allow-oom
-- A SET that works on a full Redis too, for the few small marks that making room depends on.
--
-- KEYS: the key. ARGV: the rest of SET's arguments. Returns the value that is then stored.
redis.call('SET', KEYS[1], unpack(ARGV))
return redis.call('GET', KEYS[1])
