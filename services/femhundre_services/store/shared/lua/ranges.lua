#!lua flags=no-writes
-- Reads a range of each of several sorted sets.
--
-- KEYS: the sets. ARGV: the most to read of each, then a start and a stop for each.
local results = {}
for k, set in ipairs(KEYS) do
  results[k] = redis.call('ZRANGE', set, ARGV[2 * k], ARGV[2 * k + 1], 'BYLEX', 'LIMIT', '0', ARGV[1])
end
return results
