#!lua flags=allow-oom
-- Makes every deadline of a partition come earlier.
--
-- KEYS: the deadlines. ARGV: by how many milliseconds.
for _, game in ipairs(redis.call('ZRANGE', KEYS[1], '0', '-1')) do
  redis.call('ZADD', KEYS[1], 'INCR', '-' .. ARGV[1], game)
end
