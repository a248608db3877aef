#!lua flags=allow-oom
-- Advances the archiver's checkpoint, even when Redis is full, since archiving is what makes room.
--
-- KEYS: the checkpoint, the log of results. ARGV: a result's position, its game's id.
-- A failover may have given the position to another game since it was read, so the result is compared.
local entry = redis.call('XRANGE', KEYS[2], ARGV[1], ARGV[1])[1]
local is_same = entry and string.find(entry[2][2], ARGV[2], 1, true)
if is_same and tonumber(ARGV[1]) > tonumber(redis.call('GET', KEYS[1]) or 0) then
  redis.call('SET', KEYS[1], ARGV[1])
end
