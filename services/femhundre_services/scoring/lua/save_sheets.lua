#!lua
-- Stores score sheets with the cursor that they reach, in each partition whose cursor has not moved.
--
-- KEYS, two a partition: its sheets and its feed.
-- ARGV: the seconds for which to keep the sheets ('0' is for good); then for each partition the cursor
-- before and after, the last game read and its position, the number of sheets, and each game and sheet.
-- Returns 1 or 0 for each partition.
local results, at = {}, 2
for k = 1, #KEYS, 2 do
  local sheets, last = KEYS[k], at + 4 + 2 * ARGV[at + 4]
  -- A failover may have lost the end of the feed since it was read, and the cursor must not pass its end.
  local accepted = (redis.call('HGET', sheets, '#cursor') or '') == ARGV[at]
    and tonumber(redis.call('ZSCORE', KEYS[k + 1], ARGV[at + 2]) or '0') >= tonumber(ARGV[at + 3])
  if accepted then
    redis.call('HSET', sheets, '#cursor', ARGV[at + 1], unpack(ARGV, at + 5, last))
    if ARGV[1] ~= '0' then
      redis.call('EXPIRE', sheets, ARGV[1])
    end
  end
  results[#results + 1] = accepted and 1 or 0
  at = last + 1
end
return results
