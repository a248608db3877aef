#!lua flags=no-writes
-- Reads a page of the leaderboard, with the tallies of that same moment.
--
-- KEYS: the leaderboard, the tallies. ARGV: the first and the last index.
local lines = {}
for i, player in ipairs(redis.call('ZRANGE', KEYS[1], ARGV[1], ARGV[2])) do
  lines[i] = {player, redis.call('HGET', KEYS[2], player)}
end
return lines
