#!lua flags=no-writes
-- Whether a key exists. It is a script so that the answer can wait for replicas.
return redis.call('EXISTS', KEYS[1])
