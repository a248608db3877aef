#!lua
-- Replaces a game's first commit, if it is still what the caller read. Redis cannot change an entry, so the stream is
-- written anew. Every id stays the same, so no cursor, receipt or append in flight can tell.
--
-- KEYS: the stream. ARGV: the first commit before and after.
local entries = redis.call('XRANGE', KEYS[1], '-', '+')
if entries[1] and entries[1][2][2] == ARGV[1] then
  entries[1][2][2] = ARGV[2]
  redis.call('DEL', KEYS[1])
  for _, entry in ipairs(entries) do
    redis.call('XADD', KEYS[1], entry[1], entry[2][1], entry[2][2])
  end
end
