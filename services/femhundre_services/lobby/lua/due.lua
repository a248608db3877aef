#!lua flags=no-writes
-- Reads the records whose time has come.
--
-- KEYS: the records, the due times. ARGV: the most to read. Returns pairs of an id and a record.
local now = string.format('%d', redis.call('TIME')[1] * 1000)
local found = {}
for i, id in ipairs(redis.call('ZRANGE', KEYS[2], '-inf', now, 'BYSCORE', 'LIMIT', '0', ARGV[1])) do
  found[i] = {id, redis.call('HGET', KEYS[1], id)}
end
return found
