#!lua flags=allow-oom
-- Marks the store as being restored, even when Redis is full, since the restore empties it next.
--
-- KEYS: the mark. ARGV: where the present data has been set aside.
redis.call('SET', KEYS[1], ARGV[1])
