#!lua flags=no-writes
-- Reads a player's results, newest first, each with its position in the log.
--
-- KEYS: the history, the log of results. ARGV: the upper and the lower bound, the most to read.
local results = {}
for _, member in ipairs(redis.call('ZRANGE', KEYS[1], ARGV[1], ARGV[2], 'BYLEX', 'REV', 'LIMIT', '0', ARGV[3])) do
  local position = string.match(member, ':0*(%d+)$')
  local entry = redis.call('XRANGE', KEYS[2], position, position)[1]
  if entry then
    results[#results + 1] = {position, entry[2][2]}
  end
end
return results
