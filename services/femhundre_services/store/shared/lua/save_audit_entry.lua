#!lua
-- Stores or removes an entry of the audit log, if the stored one is as expected. Gives the one that was stored.
--
-- KEYS: the entries by id, their order. ARGV: the entry's id, its position, the entry before ('' for none),
-- the entry now ('' to remove it).
local id, position, before, entry = unpack(ARGV)
local stored = redis.call('HGET', KEYS[1], id) or ''
if stored ~= before then
  return stored
end
if entry == '' then
  redis.call('HDEL', KEYS[1], id)
  redis.call('ZREM', KEYS[2], position)
else
  redis.call('HSET', KEYS[1], id, entry)
  redis.call('ZADD', KEYS[2], 0, position)
end
return stored
