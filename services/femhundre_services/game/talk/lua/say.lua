#!lua flags=allow-oom
-- Publishes a remark, unless its player has been saying too much. The remark itself is not stored.
--
-- KEYS: the player's token bucket, which expires at the moment when it is full again.
-- ARGV: the channel, the game's id, the remark in hexadecimal, the ms that a remark costs, the bucket's size in ms.
-- Returns the ms to wait before trying again (0 if it was published), and the message.
redis.set_repl(redis.REPL_NONE)

local owed, cost = math.max(redis.call('PTTL', KEYS[1]), 0), tonumber(ARGV[4])
if owed > tonumber(ARGV[5]) then
  owed = 0 -- Only a clock that was set back leaves more than the bucket holds.
end
if owed + cost > tonumber(ARGV[5]) then
  return { owed + cost - ARGV[5], '' }
end
redis.call('SET', KEYS[1], '', 'PX', string.format('%d', owed + cost))
local time = redis.call('TIME')
local message = string.format('%s%06d:%s:%s', time[1], time[2], ARGV[2], ARGV[3])
redis.call('PUBLISH', ARGV[1], message)
return { 0, message }
