#!lua flags=no-writes
-- Reads several partitions' activity streams.
--
-- KEYS: the streams. ARGV: the most to read of each, then the first id to read of each. With no ids, it reads the last.
local results = {}
for k, stream in ipairs(KEYS) do
  if ARGV[k + 1] then
    results[k] = redis.call('XRANGE', stream, ARGV[k + 1], '+', 'COUNT', ARGV[1])
  else
    results[k] = redis.call('XREVRANGE', stream, '+', '-', 'COUNT', ARGV[1])
  end
end
return results
