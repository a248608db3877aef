#!lua flags=no-writes
-- Reads a range of each of several sorted sets.
--
-- KEYS: the sets. ARGV: BYSCORE or BYLEX, the most to read of each, then a start and a stop for each.
-- A range by score comes with its scores.
local results = {}
for k, set in ipairs(KEYS) do
  local command = {'ZRANGE', set, ARGV[2 * k + 1], ARGV[2 * k + 2], ARGV[1], 'LIMIT', '0', ARGV[2]}
  if ARGV[1] == 'BYSCORE' then
    command[#command + 1] = 'WITHSCORES'
  end
  results[k] = redis.call(unpack(command))
end
return results
