#!lua flags=no-writes
-- Reads the entries that a replica lacks of a log, which is a hash of entries by their numbers.
--
-- KEYS: the log, its kind's counters. ARGV: the number and the bytes of the last entry that the replica knows.
-- Returns the count of evictions, how many entries are left out since they are known, and the other entries.
local known, entries = tonumber(ARGV[1]), {}
if redis.call('HGET', KEYS[1], known) ~= ARGV[2] then
  known = 0
end
for number = known + 1, redis.call('HLEN', KEYS[1]) do
  entries[#entries + 1] = redis.call('HGET', KEYS[1], number) or ''
end
return {redis.call('HGET', KEYS[2], 'evictions'), known, entries}
