#!lua flags=no-writes
-- Reads a range of each of several sorted sets, from its end.
--
-- KEYS: the sets. ARGV: the most to read of each, then the highest and the lowest member for each.
local results = {}
for k, set in ipairs(KEYS) do
  results[k] = redis.call('ZRANGE', set, ARGV[2 * k], ARGV[2 * k + 1], 'BYLEX', 'REV', 'LIMIT', '0', ARGV[1])
end
return results
