#!lua flags=allow-oom
-- Takes a damaged game out of play and out of every index, and keeps its bytes under another key.
--
-- KEYS: its stream, where that is to be kept; its partition's milestones, their counter, the deadlines, the open
-- games, the score sheets and the latest activity.
-- ARGV: the game's id, its tombstone, its wake-up, the partition's and the milestones' channels, its players.
-- Returns 1 unless it was set aside already.
local stream, kept, milestones, counter, deadlines, open, sheets, activity = unpack(KEYS)
local game, tombstone = ARGV[1], ARGV[2]
if redis.pcall('GET', stream) == tombstone then
  return 0
end
if redis.call('EXISTS', stream) == 1 then
  redis.call('RENAME', stream, kept)
end
-- Nothing is ever appended to a key that is no stream.
redis.call('SET', stream, tombstone)
local position = redis.call('ZSCORE', milestones, game)
if position and tonumber(position) > tonumber(redis.call('GET', counter) or 0) then
  redis.call('SET', counter, position)
end
redis.call('ZREM', milestones, game)
redis.call('ZREM', deadlines, game)
redis.call('HDEL', sheets, game)
redis.call('HDEL', activity, game)
for i = 6, #ARGV do
  redis.call('ZREM', open, ARGV[i] .. ':' .. game)
end
redis.call('SPUBLISH', ARGV[4], ARGV[3])
redis.call('PUBLISH', ARGV[5], game)
return 1
