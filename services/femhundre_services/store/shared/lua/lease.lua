#!lua flags=allow-oom
-- Leases the deadlines that have passed: each moves on to the lease's end, so that it comes up again
-- unless an append replaces it first.
--
-- KEYS: partitions' deadlines. ARGV: now, the lease's end, the most to take from each.
local games = {}
for _, deadlines in ipairs(KEYS) do
  for _, game in ipairs(redis.call('ZRANGE', deadlines, '-inf', ARGV[1], 'BYSCORE', 'LIMIT', '0', ARGV[3])) do
    redis.call('ZADD', deadlines, ARGV[2], game)
    games[#games + 1] = game
  end
end
return games
