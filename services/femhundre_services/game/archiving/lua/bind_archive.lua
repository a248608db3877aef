#!lua flags=allow-oom
-- Records which archive the store's games move to, unless one is recorded already.
--
-- KEYS: the record. ARGV: the archive's id. Returns the recorded id.
redis.call('SET', KEYS[1], ARGV[1], 'NX')
return redis.call('GET', KEYS[1])
