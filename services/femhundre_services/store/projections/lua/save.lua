#!lua
-- Stores a batch's writes with the checkpoint that they reach, as a compare-and-set on the checkpoint.
--
-- KEYS: the source, what has been trimmed off it, the hash that holds the checkpoint, and the projection's sorted sets.
-- ARGV: the seconds for which to keep the keys ('0' is for good), the checkpoint before and after; the number
-- of entries read, and each one's position and value; then each write's key, member and value.
-- Returns 1 if it stored them.
local source, trimmed, hash, writes = KEYS[1], KEYS[2], KEYS[3], 5 + 2 * ARGV[4]
if (redis.call('HGET', hash, '#cursor') or '') ~= ARGV[2] then
  return 0
end

-- A failover may have lost entries since they were read, and given their positions to others.
local after, last = '(' .. (string.match(ARGV[2], '^%d+') or '0'), ARGV[writes - 2]
if redis.call('TYPE', source).ok == 'stream' then
  local settled = tonumber(string.match(redis.call('HGET', trimmed, 'position') or '0', '^%d+'))
  local entries, index = redis.call('XRANGE', source, after, last), 1
  for at = 5, writes - 1, 2 do
    if tonumber(ARGV[at]) > settled then
      local entry = entries[index]
      if not entry or entry[1] ~= ARGV[at] .. '-0' or entry[2][2] ~= ARGV[at + 1] then
        return 0
      end
      index = index + 1
    end
  end
else
  -- A member of a sorted set may also have moved on, and is then read again at its new position. One that is gone,
  -- as a game that has moved to the archive, must leave nothing here.
  local unmoved = 0
  for at = 5, writes - 1, 2 do
    local moved = (redis.call('ZSCORE', source, ARGV[at + 1]) or 0) - ARGV[at]
    if moved < 0 then
      return 0
    end
    unmoved = unmoved + (moved == 0 and 1 or 0)
  end
  if redis.call('ZCOUNT', source, after, last) ~= unmoved then
    return 0
  end
end

for at = writes, #ARGV, 3 do
  if ARGV[at] == hash then
    redis.call('HSET', hash, ARGV[at + 1], ARGV[at + 2])
  else
    redis.call('ZADD', ARGV[at], ARGV[at + 2], ARGV[at + 1])
  end
end
redis.call('HSET', hash, '#cursor', ARGV[3])
if ARGV[1] ~= '0' then
  for k = 3, #KEYS do
    redis.call('EXPIRE', KEYS[k], ARGV[1])
  end
end
return 1
