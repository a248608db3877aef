#!lua flags=allow-oom
-- Removes a game that the archive holds from its partition, unless its stream has changed since it was copied.
--
-- KEYS: its stream; its partition's milestones, their counter, the deadlines, the score sheets, the latest activity
-- and the count of evictions. ARGV: the game's id, its last entry's id ('' if its stream is gone already).
-- Returns 1 if it removed the game.
local stream, milestones, counter, deadlines, sheets, activity, evictions = unpack(KEYS)
local game, last = ARGV[1], redis.pcall('XREVRANGE', stream, '+', '-', 'COUNT', '1')
if last.err or (last[1] and last[1][1] or '') ~= ARGV[2] then
  return 0
end
local position = redis.call('ZSCORE', milestones, game)
if position and tonumber(position) > tonumber(redis.call('GET', counter) or 0) then
  redis.call('SET', counter, position)
end
if redis.call('UNLINK', stream) == 1 then
  redis.call('INCR', evictions)
end
redis.call('ZREM', milestones, game)
redis.call('ZREM', deadlines, game)
redis.call('HDEL', sheets, game)
redis.call('HDEL', activity, game)
return 1
