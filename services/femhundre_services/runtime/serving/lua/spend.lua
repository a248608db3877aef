#!lua
-- Adds to an address's or a player's count, unless that has reached the limit. All counts end together, with their key.
--
-- KEYS: the counts. ARGV: whose, the amount, the limit, the counts' lifetime in seconds.
-- Returns 0, or the milliseconds until they may try again.
if redis.call('PTTL', KEYS[1]) > 1000 * ARGV[4] then
  redis.call('DEL', KEYS[1]) -- The clock was set back, and the counts would outlast their hour.
end
if tonumber(redis.call('HGET', KEYS[1], ARGV[1]) or 0) >= tonumber(ARGV[3]) then
  return math.max(redis.call('PTTL', KEYS[1]), 1)
end
if ARGV[2] ~= '0' then
  redis.call('HINCRBY', KEYS[1], ARGV[1], ARGV[2])
  redis.call('EXPIRE', KEYS[1], ARGV[4], 'NX')
end
return 0
