#!lua
-- Stores what some results add up to with the cursor that they reach, if the cursor has not moved.
--
-- KEYS: the tallies, the leaderboard, the history, and the log of results.
-- ARGV: the seconds for which to keep them ('0' is for good), the cursor before and after; the number of
-- results, and each one's position and game; the number of tallies, and each one's player, message and
-- leaderboard score ('' if unrated); then the new members of the history.
if (redis.call('HGET', KEYS[1], '#cursor') or '') ~= ARGV[2] then
  return 0
end
local tallies = 5 + 2 * ARGV[4]
local history = tallies + 1 + 3 * ARGV[tallies]
-- A failover may have lost these results since they were read, and taken them again in another order.
for at = 5, tallies - 1, 2 do
  local entry = redis.call('XRANGE', KEYS[4], ARGV[at], ARGV[at])[1]
  if not entry or not string.find(entry[2][2], ARGV[at + 1], 1, true) then
    return 0
  end
end
for at = tallies + 1, history - 1, 3 do
  redis.call('HSET', KEYS[1], ARGV[at], ARGV[at + 1])
  if ARGV[at + 2] ~= '' then
    redis.call('ZADD', KEYS[2], ARGV[at + 2], ARGV[at])
  end
end
for at = history, #ARGV do
  redis.call('ZADD', KEYS[3], '0', ARGV[at])
end
redis.call('HSET', KEYS[1], '#cursor', ARGV[3])
if ARGV[1] ~= '0' then
  for k = 1, 3 do
    redis.call('EXPIRE', KEYS[k], ARGV[1])
  end
end
return 1
