#!lua
-- Copies a range of a stream to its draft, with some values replaced. The last range puts the draft in its place.
--
-- KEYS: the stream, its draft, the draft's owner.
-- ARGV: the caller's token, the id after which to copy, the last id to copy ('+' for the last range), and then each
-- replaced entry's id and value. Returns 0 if another rewrite has taken the draft over.
local stream, draft, owner = KEYS[1], KEYS[2], KEYS[3]
if redis.call('GET', owner) ~= ARGV[1] or redis.call('EXISTS', draft) == 0 then
  return 0
end
local replaced = {}
for at = 4, #ARGV, 2 do
  replaced[ARGV[at]] = ARGV[at + 1]
end
for _, entry in ipairs(redis.call('XRANGE', stream, '(' .. ARGV[2], ARGV[3])) do
  redis.call('XADD', draft, entry[1], entry[2][1], replaced[entry[1]] or entry[2][2])
end
if ARGV[3] == '+' and redis.call('EXISTS', stream) == 1 then
  -- The last id given out is kept, even if its entry is gone, so that no position is given out twice.
  local info = redis.call('XINFO', 'STREAM', stream)
  for at = 1, #info, 2 do
    if info[at] == 'last-generated-id' then
      redis.call('XSETID', draft, info[at + 1])
    end
  end
  -- What has been trimmed off the stream meanwhile must not come back.
  local first = redis.call('XRANGE', stream, '-', '+', 'COUNT', '1')[1]
  redis.call('XTRIM', draft, first and 'MINID' or 'MAXLEN', first and first[1] or '0')
  redis.call('UNLINK', stream)
  redis.call('RENAME', draft, stream)
end
return 1
