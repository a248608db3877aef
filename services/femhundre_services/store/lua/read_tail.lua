#!lua flags=no-writes
-- Reads a page of a long log's tail, with the position up to which its entries have left Redis.
--
-- KEYS: the stream, and what has been trimmed. ARGV: the range's start and end, the most to read.
local entries = redis.call('XRANGE', KEYS[1], ARGV[1], ARGV[2], 'COUNT', ARGV[3])
return {redis.call('HGET', KEYS[2], 'position') or '0-0', entries}
