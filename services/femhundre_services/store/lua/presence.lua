#!lua flags=allow-oom
-- Records when players were last seen, and tells for how long each has been silent.
--
-- KEYS: the sightings, and the period for which they have been recorded without a break.
-- ARGV: the channel; the ms after which a player is away; then pairs of a
-- member (VENUE:PLAYER) and when it was seen, in ms from now: negative for the past, positive for the lease of an
-- open stream, and empty to ask only.
-- Returns the period's length, then each member's silence, in ms.

-- None of this is worth an fsync. If it is lost the period starts afresh, so nobody is called away.
redis.set_repl(redis.REPL_NONE)

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local away_after = tonumber(ARGV[2])

local since, last = unpack(redis.call('HMGET', KEYS[2], 'since', 'last'))
if not since or math.abs(now - last) > away_after / 4 then
  since = now
end
redis.call('HSET', KEYS[2], 'since', string.format('%d', since), 'last', string.format('%d', now))
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', string.format('%d', now - away_after))
-- These were written before the clock was set back.
redis.call('ZREMRANGEBYSCORE', KEYS[1], string.format('%d', now + away_after), '+inf')

local reply, arrivals = { now - since }, {}
for i = 3, #ARGV, 2 do
  local member, offset = ARGV[i], tonumber(ARGV[i + 1])
  local seen = tonumber(redis.call('ZSCORE', KEYS[1], member))
  -- A lease may be cut short. If its stream is still open, it is renewed in good time.
  if offset and (not seen or seen > now or seen < now + offset) then
    if not seen then
      arrivals[#arrivals + 1] = string.match(member, '^[^:]*')
    end
    seen = now + offset
    redis.call('ZADD', KEYS[1], string.format('%d', seen), member)
  end
  reply[#reply + 1] = seen and now - seen or away_after
end
for _, key in ipairs(KEYS) do
  redis.call('PEXPIRE', key, string.format('%d', 2 * away_after))
end
if #arrivals > 0 then
  redis.call('PUBLISH', ARGV[1], table.concat(arrivals, ' '))
end
return reply
