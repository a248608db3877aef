#!lua flags=allow-oom
-- Removes a long log's first entries, if they are still those that were copied to the archive.
--
-- KEYS: the stream, and what has been trimmed.
-- ARGV: the position trimmed so far, the last copied entry's id and value, how many were copied, the first one's name.
local stream, trimmed, count = KEYS[1], KEYS[2], tonumber(ARGV[4])
local entries = redis.call('XRANGE', stream, '-', ARGV[2], 'COUNT', count + 1)
local last = entries[count]
if (redis.call('HGET', trimmed, 'position') or '0-0') == ARGV[1] and #entries == count
    and last[1] == ARGV[2] and last[2][2] == ARGV[3] then
  redis.call('XTRIM', stream, 'MAXLEN', redis.call('XLEN', stream) - count)
  redis.call('HSET', trimmed, 'position', ARGV[2])
  redis.call('HINCRBY', trimmed, 'entries', count)
  redis.call('HSETNX', trimmed, 'first', ARGV[5])
end
