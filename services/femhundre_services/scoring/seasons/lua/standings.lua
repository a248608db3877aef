#!lua flags=no-writes
-- Reads lines of a season's standings, each as {rank, player, tally}. Equal scores share a rank.
--
-- KEYS: the tallies, the ranking. ARGV: the first and the last index, or else one player's id.
local players = ARGV[2] and redis.call('ZRANGE', KEYS[2], ARGV[1], ARGV[2]) or {ARGV[1]}
local lines = {}
for _, player in ipairs(players) do
  local score = redis.call('ZSCORE', KEYS[2], player)
  if score then
    local ahead = redis.call('ZCOUNT', KEYS[2], '-inf', '(' .. score)
    lines[#lines + 1] = {ahead + 1, player, redis.call('HGET', KEYS[1], player)}
  end
end
return lines
