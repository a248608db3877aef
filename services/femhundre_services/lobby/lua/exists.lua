#!lua flags=no-writes
-- Tells whether a key exists. As a script it can be made to wait until the replicas have the key too.
return redis.call('EXISTS', KEYS[1])
