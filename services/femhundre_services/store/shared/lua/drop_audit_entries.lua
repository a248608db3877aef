#!lua flags=allow-oom
-- Removes audit entries that the archive holds.
--
-- KEYS: the entries, their order, the count of archived ones.
-- ARGV: by how much to raise the count, and then the entries' positions, each of which ends with its id.
redis.call('INCRBY', KEYS[3], ARGV[1])
for at = 2, #ARGV do
  redis.call('HDEL', KEYS[1], string.sub(ARGV[at], -32))
  redis.call('ZREM', KEYS[2], ARGV[at])
end
