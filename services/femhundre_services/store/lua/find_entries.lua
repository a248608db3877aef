#!lua flags=no-writes
-- Reads a page of a stream, and gives only the entries that hold one of some players' ids.
--
-- KEYS: the stream. ARGV: the id after which to read, the most to read, and then the players' ids.
-- Returns the last id read ('' at the end), and each such entry's id and value.
local entries, found = redis.call('XRANGE', KEYS[1], '(' .. ARGV[1], '+', 'COUNT', ARGV[2]), {}
for _, entry in ipairs(entries) do
  for at = 3, #ARGV do
    if string.find(entry[2][2], ARGV[at], 1, true) then
      found[#found + 1] = {entry[1], entry[2][2]}
      break
    end
  end
end
return {#entries > 0 and entries[#entries][1] or '', found}
