#!lua flags=no-writes
-- Reads a player's results, newest first, each with its position in the log.
--
-- KEYS: the history, the log of results. ARGV: the upper and the lower bound, the most to read.
local results, upper = {}, ARGV[1]
-- A result that has been removed from the log must not shorten the page, or it would look like the last.
repeat
  local members = redis.call('ZRANGE', KEYS[1], upper, ARGV[2], 'BYLEX', 'REV', 'LIMIT', '0', ARGV[3] - #results)
  for _, member in ipairs(members) do
    local position = string.match(member, ':0*(%d+)$')
    local entry = redis.call('XRANGE', KEYS[2], position, position)[1]
    if entry then
      results[#results + 1] = {position, entry[2][2]}
    end
    upper = '(' .. member
  end
until #members == 0 or #results == tonumber(ARGV[3])
return results
