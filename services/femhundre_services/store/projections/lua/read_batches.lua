#!lua flags=no-writes
-- Reads what follows each of several projections' checkpoints in their sources.
--
-- KEYS, three a projection: the hash that holds its checkpoint, its source (a stream or a sorted set), and what has
-- been trimmed off that.
-- ARGV: the most entries to give of each, and the last position to give.
-- Returns for each its checkpoint, the number of unread entries, the position up to which entries have left Redis,
-- and the first unread ones that are there, as {position, value}.
local batches = {}
for k = 1, #KEYS, 3 do
  local source, checkpoint = KEYS[k + 1], redis.call('HGET', KEYS[k], '#cursor')
  local after = string.match(checkpoint or '', '^%d+') or '0'
  local trimmed = tonumber(string.match(redis.call('HGET', KEYS[k + 2], 'position') or '0', '^%d+'))
  local unread, entries = 0, {}
  if redis.call('TYPE', source).ok == 'stream' then
    -- A stream cannot count a range, so this includes the positions of removed entries.
    local last = redis.call('XREVRANGE', source, '+', '-', 'COUNT', '1')[1]
    unread = math.max((last and string.match(last[1], '^%d+') or trimmed) - after, 0)
    for i, entry in ipairs(redis.call('XRANGE', source, '(' .. after, ARGV[2], 'COUNT', ARGV[1]) or {}) do
      entries[i] = {string.match(entry[1], '^%d+'), entry[2][2]}
    end
  else
    unread = redis.call('ZCOUNT', source, '(' .. after, '+inf')
    local page = redis.call('ZRANGE', source, '(' .. after, ARGV[2], 'BYSCORE', 'LIMIT', '0', ARGV[1], 'WITHSCORES')
    for i = 1, #page, 2 do
      entries[#entries + 1] = {page[i + 1], page[i]}
    end
  end
  batches[#batches + 1] = {checkpoint, unread, trimmed, entries}
end
return batches
