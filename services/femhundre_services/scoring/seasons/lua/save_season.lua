#!lua
-- Stores a season if the stored one is still as it was read, and deletes the standings that this outdates.
--
-- KEYS: the seasons, then any outdated standings. ARGV: its id, the record before ('' for a new one), the record.
if (redis.call('HGET', KEYS[1], ARGV[1]) or '') ~= ARGV[2] then
  return 0
end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
for k = 2, #KEYS do
  redis.call('UNLINK', KEYS[k])
end
return 1
