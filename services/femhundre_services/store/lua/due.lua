#!lua flags=no-writes
-- Reads the records whose time has come.
--
-- KEYS: the records, the due times. ARGV: the most to read, the time. Returns pairs of an id and a record.
local found = {}
for i, id in ipairs(redis.call('ZRANGE', KEYS[2], '-inf', ARGV[2], 'BYSCORE', 'LIMIT', '0', ARGV[1])) do
  found[i] = {id, redis.call('HGET', KEYS[1], id)}
end
return found
